-- Pays the seller, ends the listing and mails its lot to the buyer.
-- KEYS: as in listing.lua. Arguments: buyer, listing id, currency, price, a new mail id.
-- Returns: the mail id. Refuses: no_listing, self_purchase, price_mismatch, insufficient_balance, overflow.
local buyer, id, currency, price, mail_id = ...

local listing = record(KEYS[6], id)
if not listing then return nil, 'no_listing' end
if listing.seller == buyer then return nil, 'self_purchase' end
if listing.price ~= price or listing.currency ~= currency then return nil, 'price_mismatch' end

local _, refusal = move(buyer, '$' .. currency, -price)
if not refusal then _, refusal = move(listing.seller, '$' .. currency, price) end
if refusal then return nil, refusal end
return close_listing('buy', id, listing, buyer, mail_id, 'Auction purchase', 'You bought %s x %s.')
