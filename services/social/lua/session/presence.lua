-- Reads players. Arguments: a list of uids. Returns: their states, in that order.
local uids = ...

local now, states = now_ms(), {}
for index, uid in ipairs(uids) do
  local player, roles = player_of(uid), {}
  for role in pairs(player.sockets) do roles[#roles + 1] = role end
  table.sort(roles)
  local marked = #roles == 0 and player.left and now - player.left < LOCATION_MS
  states[index] = {
    sockets = roles, place = place_of(player), left = marked and player.left or 0,
    team = player.team or '', guild = player.guild or '',
  }
end
return states
