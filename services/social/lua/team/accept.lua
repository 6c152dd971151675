-- Takes up an invite. Arguments: uid, team id.
-- Refuses: already_in_team, team_not_found, invite_not_found, invite_not_for_you, team_full.
local uid, id = ...

if player_of(uid).team then return nil, 'already_in_team' end
local team = record(TEAMS, id)
if not team then return nil, 'team_not_found' end
local problem = invite_problem(team, uid)
if problem then return nil, problem end
if #team.members >= MAX_MEMBERS then return nil, 'team_full' end

team.invites[uid] = nil
table.insert(team.members, uid)
save_team(id, team)
set_team(uid, id)
announce_team(id, team.members)
push_to_team(team, 'team', team_push('joined', id, uid))
