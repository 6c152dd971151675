-- Moves money between two players.
-- KEYS: journal, balances. Arguments: payer, payee, asset, amount. Refuses: insufficient_balance, overflow.
local payer, payee, asset, amount = ...

local _, refusal = move(payer, asset, -amount)
if not refusal then _, refusal = move(payee, asset, amount) end
if refusal then return nil, refusal end
commit('transfer', payer)
