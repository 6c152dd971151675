-- Friends are sorted by uid; requests are scored by time. KEYS after the common four: the caller's
-- friends, requests received and requests made, then the same three of the target.
local MAX_FRIENDS, MAX_REQUESTS = 5000, 2000

local function both_sides()
  return { friends = KEYS[5], received = KEYS[6], made = KEYS[7] },
    { friends = KEYS[8], received = KEYS[9], made = KEYS[10] }
end

-- Removes a request. Returns whether there was one.
local function remove_request(from, from_keys, to, to_keys)
  if call('ZREM', to_keys.received, from) == 0 then return false end
  call('ZREM', from_keys.made, to)
  return true
end

local function notify_friend(target, kind, from, player)
  local push = 'friend:notify\n{"type":"' .. kind .. '","fromUid":"' .. from .. '"}'
  push_to(player or player_of(target), 'gateway', push)
end
