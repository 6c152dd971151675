-- Burns a gift that was not claimed in time. Arguments: mail id. Returns: whether it did.

local id = ...
local parcel = record(PARCELS, id)
if not parcel or parcel.expires > now_ms() then return false end
remove_parcel(id, parcel)
for _, stack in ipairs(parcel.contents) do count_supply(stack[1], -stack[2], 'ledger:clock') end
commit('expire_parcel', parcel.owner)
return true
