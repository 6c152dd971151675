-- Takes an entry out of an outbox: delivered, or parked for an operator with the cause.
-- KEYS: the outbox, its lanes, its parked entries. Arguments: entry id, lane, cause or nil.
local id, lane, cause = ...

if cause then
  local entry = call('XRANGE', KEYS[1], id, id)[1]
  if entry then call('XADD', KEYS[3], '*', 'effect', entry[2][2], 'queued', id, 'cause', cause) end
end
call('XDEL', KEYS[1], id)
if lane ~= '' and call('HGET', KEYS[2], lane) == id then call('HDEL', KEYS[2], lane) end
