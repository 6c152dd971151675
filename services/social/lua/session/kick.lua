-- Closes every socket of a player. Arguments: uid, the session that ends theirs.
local uid, session = ...

local player = player_of(uid)
advance_session(uid, player, session, 'kicked')
save_player(uid, player)
