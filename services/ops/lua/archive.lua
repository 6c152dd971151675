-- Takes one step of the archive, if it still stands as the copy that asks last saw it. `State` in src/archive.rs
-- describes the record. KEYS: that record, the index. Arguments: its revision, the new one, a segment to list or nil.
-- Returns: whether it did.

local revision, state, segment = ...
local stored = call('GET', KEYS[1])
if (stored and cmsgpack.unpack(stored).revision or 0) ~= revision then return false end
state.revision = revision + 1
call('SET', KEYS[1], pack(state))
if segment then call('ZADD', KEYS[2], '0', segment) end
return true
