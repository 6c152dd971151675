-- The bookkeeping that every change shares. A script stages movements and writes, any of which may
-- refuse, and only `commit` writes: Redis does not undo a script that stops midway.
-- KEYS start: journal, balances, the player's bag, bag owners, supply. A script that moves only
-- existing money passes just the first two. An asset is an item id, or '$' and a currency.
local MAX_AMOUNT = 9007199254740991
local movements, writes, staged = {}, {}, {}

local function write(...)
  writes[#writes + 1] = { ... }
end

-- Journals a movement in a place whose record the script writes itself.
local function note(place, holder, asset, change, after)
  movements[#movements + 1] = { place, holder, asset, change, after }
end

-- Stages a change to a player's balance or bag. Returns what it then holds, or nil and a reason.
local function move(uid, asset, change)
  local money = string.byte(asset) == 36
  local key, field = KEYS[3], asset
  if money then key, field = KEYS[2], uid .. ' ' .. asset end

  local before = staged[field] or tonumber(call('HGET', key, field) or 0)
  if change > MAX_AMOUNT - before then return nil, 'overflow' end
  local after = before + change
  if after < 0 then return nil, money and 'insufficient_balance' or 'insufficient_items ' .. asset end

  staged[field] = after
  if after == 0 then write('HDEL', key, field) else write('HSET', key, field, digits(after)) end
  if before == 0 and not money then write('SADD', KEYS[4], uid) end
  note(money and 'balance' or 'bag', uid, asset, change, after)
  return after
end

-- Stages the count of what was minted (a positive change) or burned. Totals are kept in two parts,
-- since one 64-bit counter would overflow after 1,024 of the largest amounts.
local function count_supply(asset, change)
  local LOW_SPAN = 67108864
  local caller = string.match(op_record, '}:op:([^:/]+)')
  local field, amount = (change > 0 and 'minted ' or 'burned ') .. asset .. ' ' .. caller, math.abs(change)
  write('HINCRBY', KEYS[5], field .. ' low', digits(amount % LOW_SPAN))
  if amount >= LOW_SPAN then write('HINCRBY', KEYS[5], field .. ' high', digits(math.floor(amount / LOW_SPAN))) end
end

local function commit(kind, uid)
  if #movements == 0 then return end
  local op_name = string.sub(op_record, string.find(op_record, '}:op:', 1, true) + 5)
  call('XADD', KEYS[1], '*', 'entry', pack({ kind, op_name, uid, movements }))
  for index = 1, #writes do call(unpack(writes[index])) end
end
