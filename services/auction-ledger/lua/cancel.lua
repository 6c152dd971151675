-- Ends a listing and mails its lot back to the seller.
-- KEYS: as in listing.lua. Arguments: seller, listing id, a new mail id.
-- Returns: the mail id. Refuses: not_found.
local seller, id, mail_id = ...

local listing = record(KEYS[6], id)
if not listing or listing.seller ~= seller then return nil, 'not_found' end
return close_listing('cancel', id, listing, seller, mail_id, 'Auction cancelled', 'Your %s x %s came back.')
