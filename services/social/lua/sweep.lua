-- Renews the lapsed teams that have a member online, and deletes the others.
-- KEYS: links. Returns: whether more teams have lapsed, and some links whose lease ran out.
local BATCH = 100

local now = now_ms()
local lapsed = call('ZRANGE', TEAM_EXPIRY, 0, digits(now), 'BYSCORE', 'LIMIT', 0, BATCH)
for _, id in ipairs(lapsed) do
  local team, in_play = record(TEAMS, id), false
  for _, member in ipairs(team.members) do in_play = in_play or next(player_of(member).sockets) ~= nil end
  if in_play then save_team(id, team) else delete_team(id, team) end
end
return { #lapsed == BATCH, call('ZRANGE', KEYS[5], 0, digits(now), 'BYSCORE', 'LIMIT', 0, BATCH) }
