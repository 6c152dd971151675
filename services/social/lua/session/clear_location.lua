-- Forgets a player's place and offline mark. Arguments: uid.
local uid = ...

local player = record(PLAYERS, uid)
if player then
  leave_place(player)
  player.assigned, player.left = nil, nil
  save_and_regroup(uid, player)
end
