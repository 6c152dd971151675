-- The bookkeeping that every change shares. A script stages movements, writes and effects, any of which may
-- refuse, and only `commit` writes: Redis does not undo a script that stops midway.
-- KEYS start as src/keys.rs lists them, as far as the script needs. The keys of bags and sales are named here,
-- since only a record may say whose they are. An asset is an item id, or '$' and a currency.

local JOURNAL, BALANCES, HEADS, FROZEN, BAG_OWNERS = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local MAX_AMOUNT = 9007199254740991
local movements, writes, effects, players, staged

local function start_change()
  movements, writes, effects, players, staged = {}, {}, {}, {}, {}
end

local balances, heads, freezes = mirror(BALANCES), mirror(HEADS), mirror(FROZEN)

local function key_of(name, id)
  return string.sub(JOURNAL, 1, -1 - #'journal') .. name .. ':' .. id
end

local function write(...)
  writes[#writes + 1] = { ... }
end

-- Stages a call of `post`.
local function queue(...)
  effects[#effects + 1] = { ... }
end

-- Journals a movement in a place whose record the script writes itself.
local function note(place, holder, asset, change, after)
  movements[#movements + 1] = { place, holder, asset, change, after }
end

-- Puts the change into a player's history.
local function involve(uid)
  for index = 1, #players do
    if players[index] == uid then return end
  end
  players[#players + 1] = uid
end

-- What a player holds, with what is staged. For money, also returns its field of the balances.
local function held(uid, asset)
  local name = uid .. ' ' .. asset
  if string.byte(asset) == 36 then return staged[name] or tonumber(balances[name] or 0), name end
  return staged[name] or tonumber(call('HGET', key_of('bag', uid), asset) or 0)
end

-- Stages a change to a player's balance or bag. Returns a refusal, or nil and what the place then holds.
local function move(uid, asset, change)
  local before, balance = held(uid, asset)
  if change > MAX_AMOUNT - before then return 'overflow' end
  local after = before + change
  if after < 0 then return balance and 'insufficient_balance' or 'insufficient_items ' .. asset end
  staged[balance or uid .. ' ' .. asset] = after
  if not balance then
    local bag = key_of('bag', uid)
    if after == 0 then write('HDEL', bag, asset) else write('HSET', bag, asset, digits(after)) end
    if before == 0 then write('SADD', BAG_OWNERS, uid) end
  end
  note(balance and 'balance' or 'bag', uid, asset, change, after)
  involve(uid)
  return nil, after
end

-- Returns the first of these players whose trading is frozen.
local function first_frozen(uid, ...)
  if not uid or freezes[uid] then return uid end
  return first_frozen(...)
end

-- Each player's history is a chain through the journal: an entry names their entry before it.
local function commit(kind, uid, reason, notices)
  if #movements > 0 then
    involve(uid)
    local op_name = string.sub(op_record, string.find(op_record, '}:op:', 1, true) + 5)
    local previous = {}
    for index = 1, #players do previous[index] = heads[players[index]] or '' end
    local entry = pack({ kind, op_name, uid, movements, reason or '', players, previous })
    local position = call('XADD', JOURNAL, '*', 'entry', entry)
    for index = 1, #players do set_field(heads, players[index], position) end
    for _, moved in ipairs(movements) do
      local place, holder, asset, after = moved[1], moved[2], moved[3], moved[5]
      if place == 'balance' then set_field(balances, holder .. ' ' .. asset, after > 0 and digits(after)) end
    end
    finally(save_mirrors)
    tell({ position, entry, notices and pack(notices) })
  end
  for index = 1, #writes do call(unpack(writes[index])) end
  for index = 1, #effects do post(unpack(effects[index])) end
end
