-- Notes that a mail's parcel was paid out. KEYS: mails. Arguments: mail id.
local id = ...

local mail = record(KEYS[1], id)
if mail and not mail.claimed then
  mail.claimed = true
  call('HSET', KEYS[1], id, pack(mail))
end
