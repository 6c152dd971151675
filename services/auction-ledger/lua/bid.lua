-- Puts a bid in escrow in place of the last, or buys the lot if it reaches the price.
-- Arguments: bidder, listing id, currency, amount. Returns: {the end, ''} or {0, the mail id}.
-- Refuses: as `offered_to` does, no_bidding, price_mismatch, bid_too_low, insufficient_balance, overflow.

local bidder, id, currency, amount = unpack(arguments, 1, 5)
local listing, refusal = offered_to(bidder, id)
if refusal then return nil, refusal end
if not listing.min_bid then return nil, 'no_bidding' end
if listing.currency ~= currency then return nil, 'price_mismatch' end
if amount < listing.min_bid or amount == listing.bid then return nil, 'bid_too_low ' .. digits(listing.min_bid) end
if listing.price and amount >= listing.price then
  local sent, unsold = buy_out(id, listing, bidder)
  return sent and { 0, sent }, unsold
end
refusal = charge(bidder, id, listing, amount)
if refusal then return nil, refusal end
unindex(id, listing)
listing.bid, listing.bidder = amount, bidder
listing.min_bid = math.min(amount + math.max(1, share(amount, rules.step)), listing.price or MAX_AMOUNT)
listing.ends = math.max(listing.ends, now + rules.extension * 1000)
note('bid', id, '$' .. currency, amount, amount)
save_listing(id, listing)
notify(listing.seller, 'bid', id, listing, amount)
commit('bid', bidder, nil, notices)
return { listing.ends, '' }
