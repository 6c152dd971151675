-- Takes a player's attachments into a parcel, and queues its mail.
-- Arguments: the mail, a refusal or nil. Returns: the mail id.
-- Refuses: trading_frozen, recipient_frozen, insufficient_items, insufficient_balance.

local mail, refusal = ...
if refusal then return nil, refusal end
local sender = mail.letter.from
local frozen = first_frozen(sender, mail.to)
if frozen then return nil, frozen == sender and 'trading_frozen' or 'recipient_frozen' end
for _, stack in ipairs(mail.attachments) do
  refusal = move(sender, stack[1], -stack[2])
  if refusal then return nil, refusal end
end
ship(mail, now_ms())
commit('player_mail', sender)
return mail.id
