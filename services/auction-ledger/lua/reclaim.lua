-- Takes a gift back: burns its parcel, or if that was claimed, as much of it as the player holds.
-- Arguments: uid, mail id, the gift's stacks, the reason. Returns: the stacks that are missing.

local uid, id, stacks, reason = ...
local parcel, missing = record(PARCELS, id), {}
if parcel and parcel.owner == uid then
  burn_parcel(id, parcel)
else
  for _, stack in ipairs(stacks) do
    local taken = math.min(stack[2], (held(uid, stack[1])))
    if taken > 0 then
      move(uid, stack[1], -taken)
      count_supply(stack[1], -taken)
    end
    if taken < stack[2] then missing[#missing + 1] = { stack[1], stack[2] - taken } end
  end
end
commit('take_back', uid, reason)
return missing
