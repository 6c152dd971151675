-- Checks the lock on a name and address, and counts a login attempt.
-- KEYS: the failures. Arguments: whether the password was correct (nil only checks), the failures that
-- lock, the lock's seconds. Refuses: locked_out.
local correct, max_attempts, lock_seconds = ...
local FORGET_SECONDS = 86400

local now = now_ms()
if tonumber(call('HGET', KEYS[1], 'locked_until') or 0) > now then return nil, 'locked_out' end

if correct then
  call('DEL', KEYS[1])
elseif correct == false then
  if call('HINCRBY', KEYS[1], 'count', 1) >= max_attempts then
    call('HSET', KEYS[1], 'locked_until', digits(now + lock_seconds * 1000))
  end
  call('EXPIRE', KEYS[1], digits(lock_seconds + FORGET_SECONDS))
end
