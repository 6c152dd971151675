local SUPPLY, CURRENCIES = KEYS[6], KEYS[7]

-- Stages the count of what was minted (a positive change) or burned, by default by the op's caller. Totals are
-- kept in two parts, since one 64-bit counter would overflow after 1,024 of the largest amounts.
local function count_supply(asset, change, caller)
  local LOW_SPAN = 67108864
  caller = caller or string.match(op_record, '}:op:([^:/]+)')
  local field, amount = (change > 0 and 'minted ' or 'burned ') .. asset .. ' ' .. caller, math.abs(change)
  write('HINCRBY', SUPPLY, field .. ' low', digits(amount % LOW_SPAN))
  if amount >= LOW_SPAN then write('HINCRBY', SUPPLY, field .. ' high', digits(math.floor(amount / LOW_SPAN))) end
  if change > 0 and string.byte(asset) == 36 then write('SADD', CURRENCIES, asset) end
end
