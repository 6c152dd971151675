-- Op records and outboxes. The op record is the last of KEYS. ARGV[2] is the fingerprint of the
-- request, ARGV[3] the record's life in seconds, and ARGV[4] the trace that its effects continue.
-- A record is the fingerprint, then the outcome.
local op_record, reply
local NO_NEWS = {}

-- Hands the courier a list of strings to announce. A repeat has none.
local function tell(news)
  reply[2] = news
end

-- Queues an effect. Effects that share a lane are delivered in order; `lanes` holds each lane's last entry.
local function post(outbox, effect, lanes, lane)
  local packed, after = pack(effect), lane and call('HGET', lanes, lane) or ''
  local id = call('XADD', outbox, '*', 'effect', packed, 'lane', lane or '', 'after', after, 'trace', ARGV[4])
  if lane then call('HSET', lanes, lane, id) end
  reply[#reply + 1] = { outbox, id, packed, lane or '', after }
end

-- Runs a script's body unless its key was used. Returns the outcome, the news, then the effects that it queued.
local function once(body)
  op_record, reply = KEYS[#KEYS], { false, NO_NEWS }
  local stored = call('GET', op_record)
  if not stored then
    reply[1] = run(body)
    call('SET', op_record, ARGV[2] .. reply[1], 'EX', ARGV[3])
  elseif stored == 'void' then
    reply[1] = 'void'
  elseif string.sub(stored, 1, #ARGV[2]) == ARGV[2] then
    reply[1] = string.sub(stored, #ARGV[2] + 1)
  else
    reply[1] = 'reused'
  end
  return reply
end
