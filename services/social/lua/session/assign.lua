-- Notes the channel that a player was given. Arguments: uid, the channel, whether they are now in it.
local uid, channel, arrived = ...

local player = player_of(uid)
if arrived then
  settle_in(player, channel)
  save_and_regroup(uid, player)
else
  player.assigned = channel
  save_player(uid, player)
end
