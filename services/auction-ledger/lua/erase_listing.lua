-- Takes an erased player out of a listing. Their lot is burned and its bid refunded; or their bid is burned, and
-- the next may equal it. Arguments: uid, listing id.

local uid, id = unpack(arguments)
local listing = record(LISTINGS, id) or {}
if listing.seller == uid then
  confiscate(id, listing)
  refund_bid(id, listing, 'refunded')
elseif listing.bidder == uid then
  release_bid(id, listing)
  count_supply('$' .. listing.currency, -listing.bid)
  unindex(id, listing)
  listing.min_bid, listing.bid, listing.bidder = listing.bid, nil, nil
  save_listing(id, listing)
end
commit('erase', uid, nil, notices)
