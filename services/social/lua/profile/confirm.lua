-- Notes that a player who has never logged in has an account. Arguments: uid.
local uid = ...
local player = player_of(uid)
player.known = true
save_card(uid, player)
save_player(uid, player)
