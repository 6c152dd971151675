-- Deletes a mail. KEYS: mails, order. Arguments: mail id. Refuses: not_found, has_attachments.
local id = ...

local mail = record(KEYS[1], id)
if not mail then return nil, 'not_found' end
if #mail.attachments > 0 and not mail.claimed then return nil, 'has_attachments' end
call('HDEL', KEYS[1], id)
call('ZREM', KEYS[2], id)
