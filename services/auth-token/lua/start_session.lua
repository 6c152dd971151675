-- Moves a player on to a new session, which voids the tokens and the resume token of the last.
-- KEYS: the session, the ban, the resume token. Arguments: for a login, the new resume token's digest and
-- its life in seconds. Returns: { session }, or { ban } for a banned player's login.
local digest, life_seconds = ...

local ban = digest and call('GET', KEYS[2])
if ban then return { ban = cmsgpack.unpack(ban) } end
if digest then call('SET', KEYS[3], digest, 'EX', life_seconds) else call('DEL', KEYS[3]) end
return { session = call('INCR', KEYS[1]) }
