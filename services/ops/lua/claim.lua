-- Leases a batch of the items that are due, under a new fencing number. A lease that ran out leaves its item
-- unknown. Arguments: the most items, the lease in milliseconds, for how long op keys can be relied on.
-- Returns: nil if nothing is due, or the job and a list of {subject, whether it is unknown, its mail}.

local limit, lease, key_life = ...
local MAX_DOUBTS = 10
if not job or not (job.state == 'planning' or job.state == 'running' or job.state == 'cancelling') then return end
if job.state == 'running' and job.needs_approval and job.approved_until <= now then
  job.state = 'awaiting_approval'
  log('approval expired')
  return save_job()
end

local due = { PLANNING }
if job.state ~= 'planning' then
  due = call('ZRANGE', DUE, '0', digits(now), 'BYSCORE', 'LIMIT', '0', digits(limit))
elseif tonumber(call('ZSCORE', DUE, PLANNING)) > now then
  return
end
if #due == 0 then return end

local claimed, lapsed = {}, 0
job.fence = job.fence + 1
for _, subject in ipairs(due) do
  local item = record(ITEMS, subject)
  local state = item.state
  if item.fence and state then state, item.doubts, lapsed = 'unknown', (item.doubts or 0) + 1, lapsed + 1 end
  item.fence = nil
  if job.state == 'cancelling' and (state == 'pending' or not job.needs_approval) then
    item.detail = 'cancelled'
    put_item(subject, item, 'skipped')
  elseif state == 'unknown' and (item.doubts > MAX_DOUBTS or (job.uses_keys and now - item.first > key_life)) then
    item.stuck = true
    put_item(subject, item, state)
  else
    item.fence, item.tries, item.first = job.fence, item.tries + 1, state == 'unknown' and item.first or now
    put_item(subject, item, state, now + lease)
    claimed[#claimed + 1] = { subject, state == 'unknown', item.mail or '' }
  end
end
if lapsed > 0 then log('lease ran out', lapsed .. ' unknown') end
save_job()
return { job, claimed }
