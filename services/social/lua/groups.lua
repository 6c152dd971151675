-- Saves a player, and tells their edges which groups each socket now hears. That travels the same way as
-- the groups' messages, so a join or a leave takes effect at exactly this point in their order.
local function save_and_regroup(uid, player)
  save_player(uid, player)
  local groups = { 'world' }
  if player.place then groups[#groups + 1] = 'channel/' .. player.place.map .. '/' .. player.place.channel end
  if player.guild then groups[#groups + 1] = 'guild/' .. player.guild end

  for role, socket in pairs(player.sockets) do
    local heard = ''
    for _, lane in ipairs({ 'chat', 'gateway' }) do
      if socket == socket_for(player, lane) then
        heard = heard .. ' ' .. lane .. '/' .. table.concat(groups, ' ' .. lane .. '/')
      end
    end
    if role ~= 'map' then tell_edge(socket, 'hears', heard) end
  end
end
