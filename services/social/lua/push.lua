-- Sends a push that comes from no player.
-- Arguments: the audience as { player = uid }, { team = id } or { group = name }, the push,
-- whether a player's map socket gets it too.
local audience, push, to_map = ...
local lane = 'gateway'

if audience.player then
  local player = player_of(audience.player)
  push_to(player, lane, push)
  if to_map and player.sockets.map then tell_edge(player.sockets.map, 'push', ' ' .. push) end
elseif audience.team then
  push_to_team(record(TEAMS, audience.team) or { members = {} }, lane, push)
else
  push_to_group(audience.group, lane, push)
end
