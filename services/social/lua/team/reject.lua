-- Turns an invite down. Arguments: uid, team id. Refuses: invite_not_found, invite_not_for_you.
local uid, id = ...

local team = record(TEAMS, id)
local problem = not team and 'invite_not_found' or invite_problem(team, uid)
if problem then return nil, problem end

team.invites[uid] = nil
save_team(id, team)
push_to(player_of(team.members[1]), 'team', team_push('rejected', id, uid))
