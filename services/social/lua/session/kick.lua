-- Closes every socket of a player. Arguments: uid, the session that ends theirs, the reason, and
-- the role of a socket to spare or nil.
local uid, session, reason, spared = ...
local player = player_of(uid)
advance_session(uid, player, session, reason, spared)
save_and_regroup(uid, player)
