-- Burns a parcel of an erased player. Arguments: mail id.

local id = ...
local parcel = record(PARCELS, id)
if not parcel then return end
burn_parcel(id, parcel)
commit('erase', parcel.owner)
