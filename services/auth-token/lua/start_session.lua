-- Moves a player on to a new session, which voids the tokens and the resume token of the last.
-- KEYS: the session, the ban, the resume token, the revoked stamps. Arguments: for a login, the new resume
-- token's digest, its life in seconds, and the credential's stamp.
-- Returns: { session }, or { ban } for a banned player's login. Refuses: wrong_credentials.
local digest, life_seconds, stamp = ...

if stamp ~= '' and call('SISMEMBER', KEYS[4], stamp) == 1 then return nil, 'wrong_credentials' end
local ban = digest and call('GET', KEYS[2])
if ban then return { ban = cmsgpack.unpack(ban) } end
if digest then call('SET', KEYS[3], digest, 'EX', life_seconds) else call('DEL', KEYS[3]) end
return { session = call('INCR', KEYS[1]) }
