-- Ends a listing and mails its lot back to the seller.
-- Arguments: seller, listing id. Returns: the mail id. Refuses: not_found, has_bids.

local seller, id = unpack(arguments, 1, 5)
local listing = record(LISTINGS, id)
if not listing or listing.seller ~= seller then return nil, 'not_found' end
if listing.bidder then return nil, 'has_bids' end
local sent = return_lot(id, listing, 'Auction cancelled')
commit('cancel', seller)
return sent
