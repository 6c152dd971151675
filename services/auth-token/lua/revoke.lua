-- Turns away the logins that are under way with a credential which has just been replaced.
-- KEYS: the revoked stamps. Arguments: the stamp.
local LONGEST_LOGIN_SECONDS = 120

call('SADD', KEYS[1], (...))
call('EXPIRE', KEYS[1], LONGEST_LOGIN_SECONDS)
