-- Takes from and gives to several players.
-- Arguments: their uids, the changes as {uid, asset, change} in order, what those sum to as {asset, change},
-- the reason, a refusal or nil. Refuses: trading_frozen, insufficient_balance, insufficient_items, overflow.

local uids, changes, sums, reason, refusal = ...
if refusal then return nil, refusal end
local frozen = #uids > 1 and first_frozen(unpack(uids))
if frozen then return nil, 'trading_frozen ' .. frozen end
for _, change in ipairs(changes) do
  refusal = move(unpack(change))
  if refusal then return nil, refusal .. (string.find(refusal, ' ') and ' of ' or ' ') .. change[1] end
end
for _, sum in ipairs(sums) do count_supply(sum[1], sum[2]) end
commit('exchange', uids[1], reason)
