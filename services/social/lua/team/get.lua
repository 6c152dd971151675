-- Reads a player's team. Arguments: uid. Returns: the team and the roll of its members, or nil.
local id = player_of((...)).team
local members = id and record(TEAMS, id).members
return id and { { id = id, members = members }, roll_of(members) }
