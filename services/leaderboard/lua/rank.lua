-- Reads a player's rank and score together.
-- KEYS: the board. Arguments: uid. Returns: {rank from 1, score}, or nil if unranked.
local uid = ...

local rank = call('ZREVRANK', KEYS[1], uid)
return rank and { rank + 1, tonumber(call('ZSCORE', KEYS[1], uid)) } or nil
