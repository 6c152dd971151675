-- Notes that a mail's parcel was paid out. Arguments: mail id.

local mail = record(MAILS, (...))
if mail and not mail.claimed then mark_claimed(mail) end
