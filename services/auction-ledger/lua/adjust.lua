-- Mints into or burns from one player's bag and balances, and queues any quest progress with it.
-- KEYS after the supply's: quest outbox, its lanes.
-- Arguments: journal kind, uid, stacks, 1 to mint or -1 to burn, the reason, a refusal or nil, a quest report or nil.
-- Returns: what the last stack's place then holds.
-- Refuses: overflow, insufficient_balance, insufficient_items.

local kind, uid, stacks, sign, reason, refusal, report = ...
if refusal then return nil, refusal end
local after = 0
for _, stack in ipairs(stacks) do
  refusal, after = move(uid, stack[1], sign * stack[2])
  if refusal then return nil, refusal end
  count_supply(stack[1], sign * stack[2])
end
if report then queue(KEYS[8], { report = report }, KEYS[9], uid) end
commit(kind, uid, reason)
return after
