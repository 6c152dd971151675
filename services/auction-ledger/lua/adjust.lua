-- Mints into or burns from one player's bag and balances, and queues any quest progress with it.
-- KEYS after the books: quest outbox, its lanes.
-- Arguments: journal kind, uid, stacks, 1 to mint or -1 to burn, a refusal or nil, a quest report or nil.
-- Returns: what the last stack's place then holds.
-- Refuses: overflow, insufficient_balance, insufficient_items.
local kind, uid, stacks, sign, refusal, report = ...
if refusal then return nil, refusal end

local after = 0
for _, stack in ipairs(stacks) do
  after, refusal = move(uid, stack[1], sign * stack[2])
  if refusal then return nil, refusal end
  count_supply(stack[1], sign * stack[2])
end
commit(kind, uid)
if report then post(KEYS[6], { report = report }, KEYS[7], uid) end
return after
