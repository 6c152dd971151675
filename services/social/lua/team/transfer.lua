-- Hands over the lead. Arguments: uid, team id, target. Refuses: as `find_follower`.
local uid, id, target = ...
local team, position = find_follower(id, uid, target)
if not team then return nil, position end

table.insert(team.members, 1, table.remove(team.members, position))
save_team(id, team)
announce_team(id, team.members)
push_to_team(team, 'team', team_push('transferred', id, target, uid))
