-- Puts an item from the bag into a slot, or empties the slot. What was worn goes back to the bag.
-- KEYS after the supply's: equipment, feed outbox. Arguments: uid, slot, item or nil, a refusal or nil.
-- Returns: the equipment. Refuses: slot_empty, insufficient_items, overflow.

local uid, slot, item, refusal = ...
if refusal then return nil, refusal end
local equipment = record(KEYS[8], uid) or { revision = 0 }
local worn = equipment[slot]
if not item and not worn then return nil, 'slot_empty' end
refusal = item and move(uid, item, -1) or worn and move(uid, worn, 1)
if refusal then return nil, refusal end

-- The content may have moved an item to another slot since it was put on, so two slots can hold it.
local function shift(asset, change)
  local count = 0
  for _, other in pairs(equipment) do count = count + (other == asset and 1 or 0) end
  note('equipment', uid, asset, change, count)
end

equipment[slot] = nil
if worn then shift(worn, -1) end
equipment[slot] = item
if item then shift(item, 1) end
equipment.revision = equipment.revision + 1
write('HSET', KEYS[8], uid, pack(equipment))
queue(KEYS[9], { equipped = { uid = uid, equipment = equipment } })
commit(item and 'equip' or 'unequip', uid)
return equipment
