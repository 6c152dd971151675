-- Players and pushes. KEYS start: players, teams, team expiry, feed.
-- A player is { session, ended_by, sockets = { [role] = { link, id } }, place, assigned, left, team, guild,
-- name, mute, history_until, forfeited }, with the flags online, known (to exist), blocks (anyone) and has_kept.
-- Scripts name the keys of players and groups that they come across, all of which are in this hash slot.
-- What is published is read by src/link/router.rs, which describes it.
local PLAYERS, TEAMS, TEAM_EXPIRY, FEED = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local PREFIX = string.sub(PLAYERS, 1, -1 - #'players')

local function player_of(uid)
  return record(PLAYERS, uid) or { session = 0, sockets = {} }
end

local function save_player(uid, player)
  call('HSET', PLAYERS, uid, pack(player))
end

local function has_blocked(uid, player, other)
  return player.blocks and call('ZSCORE', PREFIX .. 'blocks:' .. uid, other)
end

local function channel_group(place)
  return 'channel/' .. place.map .. '/' .. place.channel
end

local function history_key(group)
  return PREFIX .. 'chat:' .. group
end

-- For a player who leaves a group: notes the id of its last message, which they can no longer read back.
local function forfeit(player, group)
  local last = call('LINDEX', history_key(group), '-1')
  if last then player.forfeited = math.max(player.forfeited or 0, tonumber(string.match(last, '%d+'))) end
end

-- Where the player is, or was a short while ago.
local function place_of(player)
  local place = player.place
  if place and (next(player.sockets) or now_ms() - place.at < LOCATION_MS) then return place end
  return nil
end

-- The one socket that gets a kind of push. The lanes are 'chat', 'team' and 'gateway'.
local function socket_for(player, lane)
  local sockets = player.sockets
  return sockets[lane] or sockets.gateway or sockets.chat or sockets.team
end

local function tell_edge(socket, verb, rest)
  call('SPUBLISH', PREFIX .. 'to-link:' .. socket[1], verb .. ' ' .. digits(socket[2]) .. (rest or ''))
end

-- A push is its frame type, a line break, and its payload as JSON. Returns whether anyone could get it.
local function push_to(player, lane, push)
  local socket = socket_for(player, lane)
  if socket then tell_edge(socket, 'push', ' ' .. push) end
  return socket ~= nil
end

-- Groups are 'world', 'channel/<map>/<channel>' and 'guild/<id>'.
local function push_to_group(group, lane, push, except)
  local skip = except and except[1] .. ' ' .. digits(except[2]) or '- 0'
  call('SPUBLISH', PREFIX .. 'to-groups', 'group ' .. lane .. '/' .. group .. ' ' .. skip .. ' ' .. push)
end

local function push_to_team(team, lane, push, except_uid)
  for _, member in ipairs(team.members) do
    if member ~= except_uid then push_to(player_of(member), lane, push) end
  end
end

-- Feed entries are numbered 0-1, 0-2 and so on, so a reader sees a gap in the numbers.
local function announce(event)
  call('XADD', FEED, 'MAXLEN', '~', 100000, '0-*', 'event', pack(event))
end
