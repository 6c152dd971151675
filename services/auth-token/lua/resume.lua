-- Checks a resume token, and renews it.
-- KEYS: the session, the ban, the resume token. Arguments: the token's digest, its life in seconds.
-- Returns: { session }, or { ban }. Refuses: wrong_credentials.
local digest, life_seconds = ...

if call('GET', KEYS[3]) ~= digest then return nil, 'wrong_credentials' end
local ban = call('GET', KEYS[2])
if ban then return { ban = cmsgpack.unpack(ban) } end
call('EXPIRE', KEYS[3], life_seconds)
return { session = tonumber(call('GET', KEYS[1]) or 0) }
