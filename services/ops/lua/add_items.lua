-- Adds the items that are new, and perhaps ends the planning.
-- Arguments: the fencing number, a list of {subject, whether the player is known, a mail's id}, and with the last,
-- how many players were unknown. Refuses: lease_lost.

local fence, items, unknown_players = ...
if not job or not holds(PLANNING, fence) then return nil, 'lease_lost' end
for _, item in ipairs(items) do
  if call('HEXISTS', ITEMS, item[1]) == 0 then
    local new = { tries = 0, mail = item[3], detail = not item[2] and 'unknown player' or nil }
    put_item(item[1], new, item[2] and 'pending' or 'skipped', item[2] and 0 or nil)
  end
end
if not unknown_players then return end
call('ZREM', DUE, PLANNING)
call('UNLINK', PLAN)
job.state, job.unknown_players = job.needs_approval and 'awaiting_approval' or 'running', unknown_players
log('planned', count('pending') .. ' pending')
save_job()
