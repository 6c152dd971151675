-- One job, as `Job` in src/jobs.rs describes it. KEYS start as that file lists them.
-- An item is { state, detail, tries, doubts, first, stuck, mail }, and `fence` while a worker has it. It is in the
-- set of its state, so the counts are the sizes of those sets. DUE says when each open item may next be claimed,
-- which for a claimed one is the end of its lease.

local JOB, ITEMS, DUE, EVENTS, DOWNLOADS, PLAN, ACTIVE, ENDED, ACTIONS, FILES = unpack(KEYS)
local STATES = { 'pending', 'succeeded', 'skipped', 'failed', 'unknown' }
-- The item that stands for planning. It has no state, and is not counted.
local PLANNING = ''
local now, job = now_ms(), call('GET', JOB)
job = job and cmsgpack.unpack(job) or nil

local function log(action, detail, operator)
  local event = pack({ operator or '', action, job.id, detail or '' })
  call('XADD', EVENTS, 'MAXLEN', '~', '100000', '*', 'event', event)
  if operator then call('XADD', ACTIONS, 'MAXLEN', '~', '1000000', '*', 'event', event) end
end

local function count(state)
  return call('ZCARD', JOB .. ':' .. state)
end

-- Saves an item in a state, to be claimed from `due` on, or never.
local function put_item(subject, item, state, due)
  if state ~= item.state then
    if item.state then call('ZREM', JOB .. ':' .. item.state, subject) end
    call('ZADD', JOB .. ':' .. state, '0', subject)
    item.state = state
  end
  call('HSET', ITEMS, subject, pack(item))
  if due then call('ZADD', DUE, digits(due), subject) else call('ZREM', DUE, subject) end
end

-- Returns the item, if the worker with this fencing number still has its lease.
local function holds(subject, fence)
  local item = record(ITEMS, subject)
  return item and item.fence == fence and tonumber(call('ZSCORE', DUE, subject) or 0) > now and item or nil
end

-- Moves the job on if no item is open any more.
local function save_job()
  local KEPT_MS = 30 * 86400000
  local is_under_way = job.state == 'running' or job.state == 'cancelling'
  if is_under_way and call('ZCARD', DUE) == 0 then
    job.state = count('unknown') > 0 and 'needs_attention' or job.cancelled_by and 'cancelled' or 'done'
    job.ended, is_under_way = job.state ~= 'needs_attention' and now or nil, false
    log(job.state)
  end
  call((is_under_way or job.state == 'planning') and 'SADD' or 'SREM', ACTIVE, job.id)
  if job.ended or job.state == 'awaiting_approval' then
    call('ZADD', ENDED, digits(math.max(job.ended or now, job.file_expires or 0) + KEPT_MS), job.id)
  elseif job.state == 'needs_attention' then
    -- Its record never goes while it waits for a person, and the metric counts it by that.
    call('ZADD', ENDED, '+inf', job.id)
  else
    call('ZREM', ENDED, job.id)
  end
  call('SET', JOB, pack(job))
end

local function cancel(operator)
  job.state, job.cancelled_by = 'cancelling', operator or ''
  call('ZREM', DUE, PLANNING)
  call('UNLINK', PLAN)
  log('cancel', nil, operator)
end
