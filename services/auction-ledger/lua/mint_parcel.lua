-- Mints a parcel and queues its mail.
-- Arguments: the mail, the seconds until it expires or 0, a refusal or nil. Returns: the mail id.

local mail, seconds, refusal = ...
if refusal then return nil, refusal end
local now = now_ms()
mail.expires = seconds > 0 and now + seconds * 1000 or nil
for _, stack in ipairs(mail.attachments) do count_supply(stack[1], stack[2]) end
ship(mail, now)
-- Not the title, which may hold a player's name: the journal outlives an erasure.
commit('send_parcel', mail.to, 'mail from ' .. mail.letter.from)
return mail.id
