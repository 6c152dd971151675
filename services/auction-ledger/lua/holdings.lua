-- Reads all that a player holds.
-- KEYS: balances, heads, frozen, currencies, equipment, the player's bag. Arguments: uid.
-- Returns: stacks of money and items, the equipment, the last position, whether trading is frozen.

local uid = ...
local stacks, bag = {}, call('HGETALL', KEYS[6])
for _, asset in ipairs(call('SMEMBERS', KEYS[4])) do
  local balance = call('HGET', KEYS[1], uid .. ' ' .. asset)
  if balance then stacks[#stacks + 1] = { asset, tonumber(balance) } end
end
for index = 1, #bag, 2 do stacks[#stacks + 1] = { bag[index], tonumber(bag[index + 1]) } end
local equipment = record(KEYS[5], uid) or { revision = 0 }
return { stacks, equipment, call('HGET', KEYS[2], uid) or '', call('HEXISTS', KEYS[3], uid) == 1 }
