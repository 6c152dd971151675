-- Burns a gift that was not claimed in time. Arguments: mail id. Returns: whether it did.

local id = ...
local parcel = record(PARCELS, id)
if not parcel or parcel.expires > now_ms() then return false end
burn_parcel(id, parcel, 'ledger:clock')
commit('expire_parcel', parcel.owner)
return true
