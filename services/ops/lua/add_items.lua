-- Adds the items that are new, and perhaps ends the planning.
-- Arguments: the fencing number, a list of {subject, whether the player is known, a mail's id}, and with the last,
-- how many players were unknown. Refuses: lease_lost.

local fence, items, unknown_players = ...
if not job or not holds(PLANNING, fence) then return nil, 'lease_lost' end

-- Names the cancelled take-back that reached the player. One whose record is gone may have.
local function taken_back(uid)
  for _, id in ipairs(job.earlier or {}) do
    local key = string.sub(JOB, 1, -1 - #job.id) .. id
    local was_reached = call('ZSCORE', key .. ':succeeded', uid) or call('ZSCORE', key .. ':failed', uid)
    if was_reached or call('EXISTS', key) == 0 then return 'taken back by ' .. id end
  end
end

for _, item in ipairs(items) do
  if call('HEXISTS', ITEMS, item[1]) == 0 then
    local why_not = not item[2] and 'unknown player' or taken_back(item[1])
    local new = { tries = 0, mail = item[3], detail = why_not }
    if why_not then put_item(item[1], new, 'skipped') else put_item(item[1], new, 'pending', 0) end
  end
end
if not unknown_players then return end
call('ZREM', DUE, PLANNING)
call('UNLINK', PLAN)
job.state, job.unknown_players = job.needs_approval and 'awaiting_approval' or 'running', unknown_players
log('planned', count('pending') .. ' pending')
save_job()
