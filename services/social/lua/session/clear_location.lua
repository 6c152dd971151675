-- Forgets a player's place and offline mark. Arguments: uid.
local uid = ...

local player = record(PLAYERS, uid)
if player then
  player.place, player.assigned, player.left = nil, nil, nil
  save_and_regroup(uid, player)
end
