-- Empties a parcel. Arguments: uid, mail id. Returns: the contents. Refuses: no_parcel, expired, overflow.

local uid, id = ...
local contents, refusal = open_parcel(uid, id)
if refusal then return nil, refusal end
commit('claim_parcel', uid)
return contents
