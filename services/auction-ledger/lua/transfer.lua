-- Moves money between two players. Arguments: payer, payee, asset, amount, the reason, a refusal or nil.
-- Refuses: trading_frozen, insufficient_balance, overflow.

local payer, payee, asset, amount, reason, refusal = ...
local frozen = first_frozen(payer, payee)
refusal = refusal or frozen and 'trading_frozen ' .. frozen or move(payer, asset, -amount) or move(payee, asset, amount)
if refusal then return nil, refusal end
commit('transfer', payer, reason)
