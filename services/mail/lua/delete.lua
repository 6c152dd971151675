-- Deletes a mail. Arguments: uid, mail id. Refuses: not_found, has_attachments.

local uid, id = ...
if call('HEXISTS', MAILS, id) == 0 then return nil, 'not_found' end
if call('ZSCORE', UNCLAIMED, id) then return nil, 'has_attachments' end
remove(uid, id)
