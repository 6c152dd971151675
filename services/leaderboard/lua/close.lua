-- Closes the running season. Arguments: the rules. Returns: its number.

local rules = ...
return start_season(running_season(rules), rules).number - 1
