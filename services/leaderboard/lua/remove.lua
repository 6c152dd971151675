-- Takes a player off the running season. Arguments: the rules, uid. Returns: whether they were on it.

local rules, uid = ...
if call('EXISTS', SEASONS) == 0 then return false end
return take_off(running_season(rules), uid)
