-- Mints a parcel and queues its mail.
-- KEYS after the books: parcels, mail outbox, its lanes. Arguments: the mail, a refusal or nil. Returns: the mail id.
local mail, refusal = ...
if refusal then return nil, refusal end

for _, stack in ipairs(mail.attachments) do count_supply(stack[1], stack[2]) end
return commit_with_parcel('send_parcel', mail.to, KEYS[6], KEYS[7], KEYS[8], mail)
