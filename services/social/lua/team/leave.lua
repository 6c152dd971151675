-- Leaves a team, which ends with its leader. Arguments: uid, team id. Refuses: not_member.
local uid, id = ...

if player_of(uid).team ~= id then return nil, 'not_member' end
local team = record(TEAMS, id)
if team.members[1] == uid then return disband(id, team) end

push_to_team(team, 'team', team_push('left', id, uid))
for index = #team.members, 1, -1 do
  if team.members[index] == uid then table.remove(team.members, index) end
end
save_team(id, team)
set_team(uid, nil)
announce_team(id, team.members)
