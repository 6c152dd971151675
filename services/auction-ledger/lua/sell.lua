-- Moves a lot from the seller's bag into a new listing.
-- KEYS after the books: listings, listings by seller. Arguments: id, listing, the seller's limit, a refusal or nil.
-- Returns: the id. Refuses: insufficient_items, too_many_listings.
local id, listing, max_listings, refusal = ...
if refusal then return nil, refusal end
local seller = listing.seller

local _, shortage = move(seller, listing.item, -listing.count)
if shortage then return nil, shortage end
if call('ZLEXCOUNT', KEYS[7], '(' .. seller .. ' ', '(' .. seller .. '!') >= max_listings then
  return nil, 'too_many_listings ' .. max_listings
end
assert(call('HEXISTS', KEYS[6], id) == 0, 'listing id drawn twice')

listing.listed = now_ms()
note('listing', id, listing.item, listing.count, listing.count)
write('HSET', KEYS[6], id, pack(listing))
write('ZADD', KEYS[7], '0', seller .. ' ' .. id)
commit('sell', seller)
return id
