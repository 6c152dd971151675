-- Stores a mail at the end of a mailbox.
-- Arguments: uid, the mail, the mailbox's limit or nil, a refusal or nil. Returns: its id. Refuses: mailbox_full.

local uid, mail, max_mails, refusal = ...
if refusal then return nil, refusal end
if max_mails and call('HLEN', MAILS) >= max_mails then return nil, 'mailbox_full ' .. max_mails end
if call('HSETNX', MAILS, mail.id, pack(mail)) == 1 then
  -- Scores follow the clock, so a cursor stays valid after the newest mail is deleted.
  local last = tonumber(call('ZRANGE', ORDER, '-1', '-1', 'WITHSCORES')[2] or 0)
  local score = digits(math.max(last + 1, now_ms() * 1000))
  call('ZADD', ORDER, score, mail.id)
  call('SADD', UNREAD, mail.id)
  if #mail.attachments > 0 then call('ZADD', UNCLAIMED, score, mail.id) end
  if mail.letter.by_player then call('ZADD', AUTHORS, '0', authorship(uid, mail)) end
  if mail.expires then call('ZADD', EXPIRY, digits(mail.expires), uid .. ' ' .. mail.id) end
end
return mail.id
