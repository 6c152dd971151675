-- Empties as many of these parcels as one change may, and passes over those that are refused.
-- Arguments: uid, mail ids. Returns: the ids emptied, all their stacks, whether it stopped early.

local uid, ids = ...
local MAX_PARCELS, MAX_STACKS = 100, 1000
local opened, stacks, more = {}, {}, false
for _, id in ipairs(ids) do
  more = #opened == MAX_PARCELS or #stacks >= MAX_STACKS
  if more then break end
  local contents = open_parcel(uid, id)
  if contents then opened[#opened + 1] = id end
  for _, stack in ipairs(contents or {}) do stacks[#stacks + 1] = stack end
end
commit('claim_parcel', uid)
return { opened, stacks, more }
