-- Moves a lot from the seller's bag into a new listing.
-- Arguments: id, the listing so far, its category or nil, its seconds, a refusal or nil.
-- Returns: the id. Refuses: market_paused, trading_frozen, insufficient_items, too_many_listings.

local id, listing, category, seconds, refusal = unpack(arguments, 1, 5)
local MAX_LISTINGS = 1000
local seller = listing.seller
refusal = barred(seller) or refusal or move(seller, listing.item, -listing.count)
if refusal then return nil, refusal end
if call('ZLEXCOUNT', LISTING_INDEX, '(e s:' .. seller .. ' ', '(e s:' .. seller .. '!') >= MAX_LISTINGS then
  return nil, 'too_many_listings ' .. MAX_LISTINGS
end
assert(call('HEXISTS', LISTINGS, id) == 0, 'listing id drawn twice')
listing.category, listing.fee, listing.listed, listing.ends = category, rules.fee, now, now + seconds * 1000
note('listing', id, listing.item, listing.count, listing.count)
save_listing(id, listing)
commit('sell', seller)
return id
