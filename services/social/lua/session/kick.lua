-- Closes every socket of a player. Arguments: uid, the session that ends theirs, the reason.
local uid, session, reason = ...
local player = player_of(uid)
advance_session(uid, player, session, reason)
save_and_regroup(uid, player)
