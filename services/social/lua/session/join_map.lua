-- Moves a player into the channel that they were last assigned.
-- Arguments: uid, the channel, x or nil, y or nil. Refuses: channel_not_assigned.
local uid, channel, x, y = ...

local player = player_of(uid)
local assigned = player.assigned
if not assigned or assigned.map ~= channel.map or assigned.channel ~= channel.channel then
  return nil, 'channel_not_assigned'
end
settle_in(player, channel)
player.place.x, player.place.y = x, y
save_and_regroup(uid, player)
