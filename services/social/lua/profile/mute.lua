-- Sets or lifts a mute. Arguments: uid, the mute or nil.
local uid, mute = ...
local player = player_of(uid)
player.mute = mute
save_player(uid, player)
