-- Forgets some sockets of a link whose lease ran out, and the link with the last of them.
-- KEYS: links, the link's sockets. Arguments: link. Returns: whether any are left.
local link = ...
local BATCH = 200

local sockets = call('HRANDFIELD', KEYS[6], BATCH, 'WITHVALUES')
for index = 1, #sockets, 2 do
  close_socket(sockets[index + 1], link, tonumber(sockets[index]))
  call('HDEL', KEYS[6], sockets[index])
end
if #sockets == 2 * BATCH then return true end
call('ZREM', KEYS[5], link)
return false
