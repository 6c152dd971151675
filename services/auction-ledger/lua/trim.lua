-- Drops the entries before one that is still here, which thus stays.
-- KEYS: the journal, its trimmed mark. Arguments: that entry's position.

local position = ...
if #call('XRANGE', KEYS[1], position, position) == 0 then return end
call('XTRIM', KEYS[1], 'MINID', position)
call('SET', KEYS[2], position)
