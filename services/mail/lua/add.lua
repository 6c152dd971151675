-- Stores a mail at the end of a mailbox.
-- KEYS: mails, order. Arguments: the mail, the limit for mail without attachments.
-- Returns: its id. Refuses: mailbox_full.
local mail, max_mails = ...

if #mail.attachments == 0 and call('HLEN', KEYS[1]) >= max_mails then return nil, 'mailbox_full ' .. max_mails end
if call('HSETNX', KEYS[1], mail.id, pack(mail)) == 1 then
  -- Scores follow the clock, so a cursor stays valid after the newest mail is deleted.
  local last = tonumber(call('ZRANGE', KEYS[2], -1, -1, 'WITHSCORES')[2] or 0)
  call('ZADD', KEYS[2], digits(math.max(last + 1, now_ms() * 1000)), mail.id)
end
return mail.id
