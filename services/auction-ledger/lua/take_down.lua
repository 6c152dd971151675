-- Ends anyone's listing and refunds its bid.
-- Arguments: listing id, whether to burn the lot, the reason. Refuses: no_listing.

local id, burns, reason = unpack(arguments, 1, 5)
local listing = record(LISTINGS, id)
if not listing then return nil, 'no_listing' end
if burns then
  confiscate(id, listing)
  mail(listing.seller, 'Auction taken down', 'Your ' .. lot_of(listing) .. ' was confiscated. ' .. reason)
else
  return_lot(id, listing, 'Auction taken down', reason)
end
refund_bid(id, listing, 'refunded')
notify(listing.seller, 'taken_down', id, listing, 0)
commit('take_down', listing.seller, reason, notices)
