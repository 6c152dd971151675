-- Takes a parked entry away, and perhaps queues its effect afresh.
-- KEYS: the outbox, its parked entries. Arguments: the parked entry's id, whether to retry it.
-- Refuses: not_parked.

local id, retry = ...
local entry = call('XRANGE', KEYS[2], id, id)[1]
if not entry then return nil, 'not_parked' end
if retry then call('XADD', KEYS[1], '*', 'effect', entry[2][2], 'lane', '', 'after', '', 'trace', '') end
call('XDEL', KEYS[2], id)
