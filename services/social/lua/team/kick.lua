-- Removes a member. Arguments: uid, team id, target. Refuses: as `find_follower`.
local uid, id, target = ...
local team, position = find_follower(id, uid, target)
if not team then return nil, position end

push_to_team(team, 'team', team_push('kicked', id, target, uid))
table.remove(team.members, position)
save_team(id, team)
set_team(target, nil)
announce_team(id, team.members)
