-- Commits what is staged together with a new parcel, and queues the mail that refers to it. The mail's id
-- is its lane, so that word of a claim cannot overtake it.
local function commit_with_parcel(kind, uid, parcels, mail_outbox, mail_lanes, mail)
  assert(call('HEXISTS', parcels, mail.id) == 0, 'mail id drawn twice')
  mail.sent = now_ms()
  for _, stack in ipairs(mail.attachments) do note('parcel', mail.id, stack[1], stack[2], stack[2]) end
  write('HSET', parcels, mail.id, pack({ owner = mail.to, contents = mail.attachments, packed = mail.sent }))
  commit(kind, uid)
  post(mail_outbox, { deliver = mail }, mail_lanes, mail.id)
  return mail.id
end
