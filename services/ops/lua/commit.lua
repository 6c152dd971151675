-- Stores what became of a batch, together with its event.
-- Arguments: the fencing number, a list of {subject, outcome} as `Outcome` in src/worker.rs has it, and how long an
-- export's file is kept in milliseconds. Refuses: lease_lost.

local fence, outcomes, file_life = ...
local MAX_AMOUNT, MAX_PAUSE_MS = 9007199254740991, 30000
-- A batch's items share one lease.
if not job or not holds(outcomes[1][1], fence) then return nil, 'lease_lost' end

local function add_missing(stack)
  job.missing = job.missing or {}
  for _, total in ipairs(job.missing) do
    if total[1] == stack[1] then
      total[2] = math.min(total[2] + stack[2], MAX_AMOUNT)
      return
    end
  end
  job.missing[#job.missing + 1] = stack
end

local tally, words = {}, {}
for _, entry in ipairs(outcomes) do
  local subject, outcome = entry[1], entry[2]
  local item, state, due = record(ITEMS, subject), outcome.state, nil
  item.fence, item.detail = nil, outcome.detail
  -- That this try did nothing says nothing of an earlier one.
  if state == 'pending' then state = item.state end
  if state == 'unknown' then item.doubts = (item.doubts or 0) + 1 end
  if state == 'unknown' or state == 'pending' then due = now + math.min(250 * 2 ^ item.tries, MAX_PAUSE_MS) end
  put_item(subject, item, state, due)
  for _, stack in ipairs(outcome.missing) do add_missing(stack) end
  if outcome.file then
    job.file, job.file_bytes, job.rows = unpack(outcome.file)
    job.file_expires = job.cancelled_by and now or now + file_life
  end
  tally[state] = (tally[state] or 0) + 1
end
for _, state in ipairs(STATES) do words[#words + 1] = tally[state] and tally[state] .. ' ' .. state or nil end
log('batch', table.concat(words, ', '))
save_job()
