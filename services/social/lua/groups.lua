-- What lists show of a player, kept apart so that they need not read the whole record.
local function save_card(uid, player)
  call('HSET', PREFIX .. 'cards', uid, (player.online and '1' or '0') .. (player.name or ''))
end

local function tell_friends(uid, online)
  local friends = call('ZRANGE', PREFIX .. 'friends:' .. uid, '0', '-1')
  if #friends == 0 then return end
  local push = string.format(' friend:presence\n{"uid":"%s","online":%s}', uid, tostring(online))
  call('SPUBLISH', PREFIX .. 'to-groups', 'players ' .. table.concat(friends, ',') .. push)
end

-- Takes the player out of their channel, if they are in one.
local function leave_place(player)
  if player.place then forfeit(player, channel_group(player.place)) end
  player.place = nil
end

-- Saves a player, and tells their edges which groups each socket now hears. That travels the same way as
-- the groups' messages, so a join or a leave takes effect at exactly this point in their order.
local function save_and_regroup(uid, player)
  local online = next(player.sockets) ~= nil
  if online ~= (player.online or false) then
    player.online, player.known = online or nil, true
    save_card(uid, player)
    call(online and 'INCR' or 'DECR', PREFIX .. 'online')
    tell_friends(uid, online)
  end
  if player.has_kept and socket_for(player, 'chat') then
    player.has_kept = nil
    call('UNLINK', PREFIX .. 'kept:' .. uid)
  end
  save_player(uid, player)
  local groups = { 'world' }
  if player.place then groups[#groups + 1] = channel_group(player.place) end
  if player.guild then groups[#groups + 1] = 'guild/' .. player.guild end

  for role, socket in pairs(player.sockets) do
    local heard = ''
    for _, lane in ipairs({ 'chat', 'gateway' }) do
      if socket == socket_for(player, lane) then
        heard = heard .. ' ' .. lane .. '/' .. table.concat(groups, ' ' .. lane .. '/')
      end
    end
    if socket == socket_for(player, 'gateway') then heard = heard .. ' @' .. uid end
    if player.blocks and heard ~= '' then
      heard = heard .. ' !' .. table.concat(call('ZRANGE', PREFIX .. 'blocks:' .. uid, '0', '-1'), ' !')
    end
    if role ~= 'map' then tell_edge(socket, 'hears', heard) end
  end
end
