-- Sessions and sockets.

-- Takes a socket from the player. The time for which place and team are kept counts from here.
local function drop_socket(player, role)
  local now = now_ms()
  player.sockets[role], player.left = nil, now
  if player.place then player.place.at = now end
  if player.team then call('ZADD', TEAM_EXPIRY, 'XX', digits(now + TEAM_MS), player.team) end
end

-- Moves the player on to a later session, closing every socket of the earlier ones.
local function advance_session(uid, player, session, reason, spared_role)
  if session <= player.session then return end
  player.session, player.ended_by = session, reason
  for role, socket in pairs(player.sockets) do
    if role ~= spared_role then
      tell_edge(socket, 'evict', ' ' .. reason)
      drop_socket(player, role)
    end
  end
  announce({ kicked = { uid = uid, session = session, reason = reason } })
end

-- Forgets a socket that has closed, unless another has taken its place.
local function close_socket(uid, link, id)
  local player = player_of(uid)
  for role, socket in pairs(player.sockets) do
    if socket[1] == link and socket[2] == id then
      drop_socket(player, role)
      save_and_regroup(uid, player)
      return
    end
  end
end

-- Puts the player in a channel, keeping the position if it is the same one.
local function settle_in(player, channel)
  local place = place_of(player)
  if not place or place.map ~= channel.map or place.channel ~= channel.channel then
    place = { map = channel.map, channel = channel.channel }
    leave_place(player)
  end
  place.at = now_ms()
  player.place, player.assigned = place, channel
end
