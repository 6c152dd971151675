-- Takes a player off the running season. Arguments: the rules, uid. Returns: whether they were on it.

local rules, uid = ...
if call('EXISTS', SEASONS) == 0 then return false end
local season = running_season(rules)
local member = member_of(season, uid)
if season.by_arrival then call('HDEL', key_of('members', season), uid) end
return member and call('ZREM', key_of('scores', season), member) == 1
