-- A team is { members, invites = { [uid] = when it lapses } }. Its first member leads it.
local MAX_MEMBERS = 5

local function save_team(id, team)
  call('HSET', TEAMS, id, pack(team))
  call('ZADD', TEAM_EXPIRY, digits(now_ms() + TEAM_MS), id)
end

local function set_team(uid, id)
  local player = player_of(uid)
  if player.team then forfeit(player, 'team/' .. player.team) end
  player.team = id
  save_player(uid, player)
end

local function announce_team(id, members)
  announce({ team = { id = id, members = members } })
end

local function delete_team(id, team)
  for _, member in ipairs(team.members) do set_team(member, nil) end
  call('HDEL', TEAMS, id)
  call('ZREM', TEAM_EXPIRY, id)
  call('UNLINK', history_key('team/' .. id))
  announce_team(id, {})
end

-- Ids hold nothing that JSON would escape.
local function team_push(kind, id, uid, from)
  local sender = from and ',"fromUid":"' .. from .. '"' or ''
  return string.format('team:notify\n{"type":"%s","teamId":"%s","uid":"%s"%s}', kind, id, uid, sender)
end

local function disband(id, team)
  push_to_team(team, 'team', team_push('disbanded', id, team.members[1]))
  delete_team(id, team)
end

-- Returns why the player cannot answer an invite, or nil.
local function invite_problem(team, uid)
  local now = now_ms()
  if team.invites[uid] then return team.invites[uid] <= now and 'invite_not_found' or nil end
  for _, lapses in pairs(team.invites) do
    if lapses > now then return 'invite_not_for_you' end
  end
  return 'invite_not_found'
end

-- Returns the team that the player leads and the target's position in it, or nil and one of
-- team_not_found, not_leader, target_invalid.
local function find_follower(id, uid, target)
  local team = record(TEAMS, id)
  if not team then return nil, 'team_not_found' end
  if team.members[1] ~= uid then return nil, 'not_leader' end
  for position = 2, #team.members do
    if team.members[position] == target then return team, position end
  end
  return nil, 'target_invalid'
end
