-- Invites a player, founding a team if the caller has none.
-- KEYS: the team counter. Arguments: uid, target uid. Returns: the team id.
-- Refuses: target_offline, target_is_sender, blocked, target_in_team, not_leader, team_full, too_many_invites.
local uid, target_uid = ...
local MAX_INVITES = 100

local target = player_of(target_uid)
if not socket_for(target, 'team') then return nil, 'target_offline' end
if uid == target_uid then return nil, 'target_is_sender' end
if has_blocked(target_uid, target, uid) then return nil, 'blocked' end
if target.team then return nil, 'target_in_team' end

local id = player_of(uid).team
local team = id and record(TEAMS, id) or { members = { uid }, invites = {} }
if team.members[1] ~= uid then return nil, 'not_leader' end
if #team.members >= MAX_MEMBERS then return nil, 'team_full' end

local now, open = now_ms(), 0
team.invites[target_uid] = now + INVITE_MS
for invited, lapses in pairs(team.invites) do
  -- A lapsed invite is kept a while, so that its holder is told "not found" rather than "not for you".
  if lapses > now then open = open + 1 elseif lapses < now - INVITE_MS then team.invites[invited] = nil end
end
if open > MAX_INVITES then return nil, 'too_many_invites ' .. MAX_INVITES end

if not id then
  id = 'team-' .. digits(call('INCR', KEYS[5]))
  set_team(uid, id)
  announce_team(id, team.members)
end
save_team(id, team)
push_to(target, 'team', team_push('invited', id, target_uid, uid))
return id
