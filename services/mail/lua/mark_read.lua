-- Arguments: mail id, or nil for every mail. Refuses: not_found.

local id = ...
if not id then
  call('UNLINK', UNREAD)
elseif call('SREM', UNREAD, id) == 0 and call('HEXISTS', MAILS, id) == 0 then
  return nil, 'not_found'
end
