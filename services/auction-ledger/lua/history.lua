-- Follows a player's chain back through the journal, as far as that is still here.
-- KEYS: journal, heads. Arguments: uid, the position to start at or nil, the most entries.
-- Returns: a list of {position, entry}, and the next position or ''. Refuses: bad_cursor.

local uid, position, limit = ...
local MAX_BYTES = 262144
local entries, bytes = {}, 0
position = position or call('HGET', KEYS[2], uid) or ''
while position ~= '' and #entries < limit and bytes < MAX_BYTES do
  local stored = call('XRANGE', KEYS[1], position, position)[1]
  if not stored then return { entries, '' } end
  local entry = cmsgpack.unpack(stored[2][2])
  entries[#entries + 1], bytes, position = { position, entry }, bytes + #stored[2][2], nil
  for index, player in ipairs(entry[6]) do
    if player == uid then position = entry[7][index] end
  end
  if not position then return nil, 'bad_cursor' end
end
return { entries, position }
