-- Ends a listing whose time is up: the leading bid wins, or else the lot goes back. A sale in which either
-- player is frozen is called off. Arguments: listing id. Returns: whether it ended.

local id = unpack(arguments, 1, 5)
local listing = record(LISTINGS, id)
if not listing or listing.ends > now or first_frozen(PAUSED) then return false end
if listing.bidder and not first_frozen(listing.seller, listing.bidder) then
  release_bid(id, listing)
  complete_sale(id, listing, listing.bidder, listing.bid)
  notify(listing.bidder, 'won', id, listing, listing.bid)
  commit('settle', listing.bidder, nil, notices)
else
  return_lot(id, listing, 'Auction expired')
  refund_bid(id, listing, 'refunded')
  notify(listing.seller, 'expired', id, listing, 0)
  commit('expire', listing.seller, nil, notices)
end
return true
