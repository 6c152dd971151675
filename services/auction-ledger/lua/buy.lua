-- Pays the seller, ends the listing and mails its lot to the buyer.
-- Arguments: buyer, listing id, currency, price. Returns: the mail id.
-- Refuses: as `offered_to` does, price_mismatch, insufficient_balance, overflow.

local buyer, id, currency, price = unpack(arguments, 1, 5)
local listing, refusal = offered_to(buyer, id)
if refusal then return nil, refusal end
if listing.price ~= price or listing.currency ~= currency then return nil, 'price_mismatch' end
return buy_out(id, listing, buyer)
