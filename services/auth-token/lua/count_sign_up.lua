-- Counts a sign-up against its address. KEYS: the count. Arguments: the most in an hour. Refuses: rate_limited.
local most = ...

if tonumber(call('GET', KEYS[1]) or 0) >= most then return nil, 'rate_limited' end
if call('INCR', KEYS[1]) == 1 then call('EXPIRE', KEYS[1], 3600) end
