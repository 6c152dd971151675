-- Reads what all the waiting transfers will need.
local uids, wallets = {}, {}
preview(function(payer, payee, asset)
  local count = #uids
  uids[count + 1], uids[count + 2] = payer, payee
  wallets[count + 1], wallets[count + 2] = payer .. ' ' .. asset, payee .. ' ' .. asset
end)
read_ahead(balances, wallets)
read_ahead(heads, uids)
read_ahead(freezes, uids)
