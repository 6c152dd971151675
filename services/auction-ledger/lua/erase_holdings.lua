-- Burns what an erased player holds, and forgets their history.
-- KEYS after the supply's: equipment. Arguments: uid.

local uid = ...
local assets = call('HKEYS', key_of('bag', uid))
for _, currency in ipairs(call('SMEMBERS', KEYS[7])) do assets[#assets + 1] = currency end
for _, asset in ipairs(assets) do
  local amount = held(uid, asset)
  if amount > 0 then
    move(uid, asset, -amount)
    count_supply(asset, -amount)
  end
end
local worn = {}
for slot, item in pairs(record(KEYS[8], uid) or {}) do
  if slot ~= 'revision' then worn[item] = (worn[item] or 0) + 1 end
end
for item, count in pairs(worn) do
  note('equipment', uid, item, -count, 0)
  count_supply(item, -count)
end
write('HDEL', KEYS[8], uid)
write('SREM', BAG_OWNERS, uid)
write('HDEL', FROZEN, uid)
write('HDEL', HEADS, uid)
commit('erase', uid)
