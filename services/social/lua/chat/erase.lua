-- Takes one player's messages out of a history. KEYS: the history. Arguments: uid.

-- Quotes are escaped inside a message's content, so only the field itself matches.
local field = '"fromUid":"' .. (...) .. '"'
local found = false
for index, message in ipairs(call('LRANGE', KEYS[5], '0', '-1')) do
  if string.find(message, field, 1, true) then found = call('LSET', KEYS[5], digits(index - 1), '') end
end
if found then call('LREM', KEYS[5], '0', '') end
