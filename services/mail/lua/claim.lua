-- Claims a mail that has no parcel in the ledger: it never had one, or that was paid out.
-- KEYS: mails. Arguments: mail id. Refuses: not_found, already_claimed.
local id = ...

local mail = record(KEYS[1], id)
if not mail then return nil, 'not_found' end
if mail.claimed then return nil, 'already_claimed' end

mail.claimed = true
call('HSET', KEYS[1], id, pack(mail))
if #mail.attachments > 0 then return nil, 'already_claimed' end
