-- Reads a page of a mailbox, oldest first.
-- KEYS: mails, order. Arguments: the score to continue after, the most mails, the most bytes.
-- Returns: the mails, and the next cursor or ''.
local after, limit, max_bytes = ...

local ids = call('ZRANGE', KEYS[2], '(' .. after, '+inf', 'BYSCORE', 'LIMIT', 0, limit + 1)
local mails, bytes = {}, 0
for index, id in ipairs(ids) do
  if index > limit or bytes >= max_bytes then
    return { mails, digits(tonumber(call('ZSCORE', KEYS[2], ids[index - 1]))) }
  end
  local packed = call('HGET', KEYS[1], id)
  mails[index], bytes = cmsgpack.unpack(packed), bytes + #packed
end
return { mails, '' }
