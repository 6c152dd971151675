-- Takes an erased sender's words out of a mail. Its attachments are the recipient's. Arguments: uid, mail id.

local uid, id = ...
local mail = record(MAILS, id)
if not mail then return end
call('ZREM', AUTHORS, authorship(uid, mail))
if #mail.attachments == 0 then return remove(uid, id) end
mail.letter.title, mail.letter.body = '', ''
call('HSET', MAILS, id, pack(mail))
