-- Reads a player's team. Arguments: uid. Returns: the team, or nil.
local id = player_of((...)).team
return id and { id = id, members = record(TEAMS, id).members }
