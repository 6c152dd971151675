-- Renews a link's lease, then registers and forgets its sockets. A link's id is '<edge>.<stream>'.
-- KEYS: links, the link's sockets. Arguments: link, whether it is new, opened sockets, closed sockets.
-- Refuses: lease_lost.
local link, is_new, opened, closed = ...
local LINKS, SOCKETS = KEYS[5], KEYS[6]
local LEASE_MS = 10000

local now = now_ms()
if not is_new and tonumber(call('ZSCORE', LINKS, link) or 0) <= now then return nil, 'lease_lost' end
call('ZADD', LINKS, digits(now + LEASE_MS), link)

local function edge_of(some_link)
  return string.match(some_link, '^[^.]*')
end

local function register(uid, role, socket, session, resumed)
  local player = player_of(uid)
  if session < player.session then return tell_edge(socket, 'evict', ' ' .. player.ended_by) end
  advance_session(uid, player, session, 'logged_in_elsewhere')

  local holder = player.sockets[role]
  if holder and holder[2] == socket[2] and edge_of(holder[1]) == edge_of(link) then
    tell_edge(holder, 'hears')
  elseif holder and resumed then
    return tell_edge(socket, 'evict', ' replaced')
  elseif holder then
    tell_edge(holder, 'evict', ' replaced')
  end

  -- A resumed socket was open all along, however long ago its lease ran out.
  if not resumed and not place_of(player) then leave_place(player) end
  player.sockets[role] = socket
  call('HSET', SOCKETS, digits(socket[2]), uid)
  tell_edge(socket, 'registered')
  save_and_regroup(uid, player)
end

for _, socket in ipairs(opened) do
  register(socket.uid, socket.role, { link, socket.id }, socket.session, socket.resumed)
end
for _, socket in ipairs(closed) do
  close_socket(socket.uid, link, socket.id)
  call('HDEL', SOCKETS, digits(socket.id))
  tell_edge({ link, socket.id }, 'hears')
end
