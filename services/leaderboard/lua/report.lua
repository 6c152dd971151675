-- Replaces scores. KEYS: the board. Arguments: a list of {score as text, uid}.
local scores = ...

for _, entry in ipairs(scores) do call('ZADD', KEYS[1], entry[1], entry[2]) end
