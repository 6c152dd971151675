-- Closes the running season. Arguments: the rules. Returns: its number.

local rules = ...
local GRACE_MS = 60000
local season = running_season(rules)
-- A call that comes just after the schedule means the same close, and not another of an empty season.
local is_late = season.on_schedule and rules.now - season.started < GRACE_MS
if is_late and call('EXISTS', key_of('scores', season)) == 0 then return season.number - 1 end
return start_season(season, rules).number - 1
