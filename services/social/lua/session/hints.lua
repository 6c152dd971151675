-- Reads what the choice of a channel depends on.
-- Arguments: uid. Returns: the player's own place or nil, whether they hold a seat there, and the places of
-- their team-mates who are online.
local uid = ...

local player, mates = player_of(uid), {}
for _, member in ipairs(player.team and record(TEAMS, player.team).members or {}) do
  local mate = player_of(member)
  if member ~= uid and next(mate.sockets) then mates[#mates + 1] = mate.place end
end
return { own = place_of(player), seated = player.sockets.map ~= nil, mates = mates }
