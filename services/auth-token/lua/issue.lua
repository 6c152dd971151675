-- Stores a token. Its record outlasts it, so that a late spend is told "expired".
-- KEYS: the token. Arguments: its claims, its life in seconds.
local claims, life_seconds = ...
local KEPT_SECONDS = 60

local token = { claims = claims, expires = now_ms() + life_seconds * 1000, spent = {} }
call('SET', KEYS[1], pack(token), 'EX', life_seconds + KEPT_SECONDS)
