-- Empties a parcel into its owner's bag and balances. A refusal leaves it whole.
-- KEYS after the books: parcels, mail outbox, its lanes. Arguments: uid, mail id.
-- Returns: the contents. Refuses: no_parcel, overflow.
local uid, id = ...

local parcel = record(KEYS[6], id)
if not parcel or parcel.owner ~= uid then return nil, 'no_parcel' end
for _, stack in ipairs(parcel.contents) do
  note('parcel', id, stack[1], -stack[2], 0)
  local _, refusal = move(uid, stack[1], stack[2])
  if refusal then return nil, refusal end
end
write('HDEL', KEYS[6], id)
commit('claim_parcel', uid)
post(KEYS[7], { claimed = { uid = uid, id = id } }, KEYS[8], id)
return parcel.contents
