-- Claims a mail that has no parcel in the ledger: it never had one, or that was paid out or burned.
-- Arguments: mail id. Refuses: not_found, already_claimed, expired.

local id = ...
local mail = record(MAILS, id)
if not mail then return nil, 'not_found' end
if mail.claimed then return nil, 'already_claimed' end
if mail.expires and mail.expires <= now_ms() then return nil, 'expired' end
mark_claimed(mail)
if #mail.attachments > 0 then return nil, 'already_claimed' end
