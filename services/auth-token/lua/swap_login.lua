-- Replaces a login, unless its password has changed since it was read.
-- KEYS: the logins. Arguments: name, the hash that was read, the new login. Refuses: wrong_credentials.
local name, hash, login = ...

if (record(KEYS[1], name) or {}).hash ~= hash then return nil, 'wrong_credentials' end
call('HSET', KEYS[1], name, pack(login))
