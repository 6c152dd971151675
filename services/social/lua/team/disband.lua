-- Ends a team. Arguments: uid, team id. Refuses: team_not_found, not_leader.
local uid, id = ...

local team = record(TEAMS, id)
if not team then return nil, 'team_not_found' end
if team.members[1] ~= uid then return nil, 'not_leader' end
disband(id, team)
