-- KEYS start as src/store.rs lists them.

local MAILS, ORDER, UNREAD, UNCLAIMED, EXPIRY = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]

local function mark_claimed(mail)
  mail.claimed = true
  call('HSET', MAILS, mail.id, pack(mail))
  call('SREM', UNREAD, mail.id)
  call('ZREM', UNCLAIMED, mail.id)
end

local function remove(uid, id)
  call('HDEL', MAILS, id)
  call('ZREM', ORDER, id)
  call('SREM', UNREAD, id)
  call('ZREM', UNCLAIMED, id)
  call('ZREM', EXPIRY, uid .. ' ' .. id)
end
