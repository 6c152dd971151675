-- KEYS start as src/store.rs lists them.

local MAILS, ORDER, UNREAD, UNCLAIMED, EXPIRY, AUTHORS = unpack(KEYS)

local function authorship(uid, mail)
  return mail.letter.from .. ' ' .. uid .. ' ' .. mail.id
end

local function mark_claimed(mail)
  mail.claimed = true
  call('HSET', MAILS, mail.id, pack(mail))
  call('SREM', UNREAD, mail.id)
  call('ZREM', UNCLAIMED, mail.id)
end

local function remove(uid, id)
  local mail = record(MAILS, id)
  if mail and mail.letter.by_player then call('ZREM', AUTHORS, authorship(uid, mail)) end
  call('HDEL', MAILS, id)
  call('ZREM', ORDER, id)
  call('SREM', UNREAD, id)
  call('ZREM', UNCLAIMED, id)
  call('ZREM', EXPIRY, uid .. ' ' .. id)
end
