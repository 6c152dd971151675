-- Stores a new job, or finds the same one again.
-- KEYS after the job's: all jobs, the player's exports. Arguments: the job, the whole plan, a refusal or nil.
-- Refuses: op_key_reused, too_many_jobs, not_a_finished_grant, already_taken_back.

local new, plan, refusal = ...
local MAX_ACTIVE = 1000
if job then return nil, job.fingerprint ~= new.fingerprint and 'op_key_reused' or nil end
if refusal then return nil, refusal end
if call('SCARD', ACTIVE) >= MAX_ACTIVE then return nil, 'too_many_jobs ' .. MAX_ACTIVE end

if new.linked then
  local jobs = string.sub(JOB, 1, -1 - #new.id)
  local function load(id)
    local packed = call('GET', jobs .. id)
    return packed and cmsgpack.unpack(packed) or {}
  end
  local grant = load(new.linked)
  if grant.kind ~= 'grant' or not grant.ended then return nil, 'not_a_finished_grant' end
  if grant.linked then
    local last, key = load(grant.linked), jobs .. grant.linked
    if last.state ~= 'cancelled' then return nil, 'already_taken_back ' .. grant.linked end
    -- What was taken once must not be taken again, so add_items.lua passes over what these have done.
    new.earlier = last.earlier or {}
    if call('EXISTS', key .. ':succeeded', key .. ':failed') > 0 then table.insert(new.earlier, last.id) end
  end
  grant.linked, new.stacks = new.id, grant.stacks
  call('SET', jobs .. grant.id, pack(grant))
  -- The planning reads their items.
  for _, id in ipairs({ grant.id, unpack(new.earlier or {}) }) do
    call('ZADD', ENDED, 'GT', digits(now + 86400000), id)
  end
end

job = new
job.state, job.created, job.fence = 'planning', now, 0
call('SET', PLAN, plan)
call('ZADD', KEYS[11], now_micros(), job.id)
if job.kind == 'export_player' then call('SADD', KEYS[12], job.id) end
put_item(PLANNING, { tries = 0 }, nil, now)
log('submit', job.summary, job.author)
save_job()
