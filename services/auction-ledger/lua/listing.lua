-- Ends a listing and mails its lot.
-- KEYS after the books: listings, listings by seller, parcels, mail outbox, its lanes.
local function close_listing(kind, id, listing, recipient, mail_id, title, body)
  note('listing', id, listing.item, -listing.count, 0)
  write('HDEL', KEYS[6], id)
  write('ZREM', KEYS[7], listing.seller .. ' ' .. id)
  local letter = { from = 'auction', title = title, body = string.format(body, digits(listing.count), listing.item) }
  local mail = { id = mail_id, to = recipient, letter = letter, attachments = { { listing.item, listing.count } } }
  return commit_with_parcel(kind, recipient, KEYS[8], KEYS[9], KEYS[10], mail)
end
