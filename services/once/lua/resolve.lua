-- Takes a parked entry away, and perhaps queues its effect afresh.
-- KEYS: the outbox, its parked entries. Arguments: the parked entry's id, whether to retry it, the cause
-- that stands for an unknown outcome. Refuses: not_parked.
local id, retry, unacknowledged = ...
local entry = call('XRANGE', KEYS[2], id, id)[1]
if not entry then return nil, 'not_parked' end
local effect, cause = entry[2][2], entry[2][6]
if retry and cause ~= unacknowledged then
  -- Its op key would only replay the refusal, which also proves that nothing was done under it.
  local variant = cmsgpack.unpack(effect)
  local _, fields = next(variant)
  fields.op_key = fields.op_key and fields.op_key .. '+'
  effect = pack(variant)
end
if retry then call('XADD', KEYS[1], '*', 'effect', effect, 'lane', '', 'after', '', 'trace', '') end
call('XDEL', KEYS[2], id)
