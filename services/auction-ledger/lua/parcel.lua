-- A parcel is { owner, contents, packed, expires }, under the id of its mail.

local PARCELS, PARCEL_EXPIRY, MAIL_OUTBOX, MAIL_LANES = KEYS[8], KEYS[9], KEYS[10], KEYS[11]

-- Stages a mail, and a parcel for any attachments. The mail's id is its lane, so that word of a claim cannot
-- overtake it.
local function ship(mail, now)
  mail.sent = now
  queue(MAIL_OUTBOX, { deliver = mail }, MAIL_LANES, mail.id)
  if #mail.attachments == 0 then return end
  assert(call('HEXISTS', PARCELS, mail.id) == 0, 'mail id drawn twice')
  for _, stack in ipairs(mail.attachments) do note('parcel', mail.id, stack[1], stack[2], stack[2]) end
  local parcel = { owner = mail.to, contents = mail.attachments, packed = now, expires = mail.expires }
  write('HSET', PARCELS, mail.id, pack(parcel))
  if mail.expires then write('ZADD', PARCEL_EXPIRY, digits(mail.expires), mail.id) end
  involve(mail.to)
end

local function remove_parcel(id, parcel)
  for _, stack in ipairs(parcel.contents) do note('parcel', id, stack[1], -stack[2], 0) end
  write('HDEL', PARCELS, id)
  if parcel.expires then write('ZREM', PARCEL_EXPIRY, id) end
end

-- Stages the burning of a parcel, and the deletion of its mail.
local function burn_parcel(id, parcel, caller)
  remove_parcel(id, parcel)
  for _, stack in ipairs(parcel.contents) do count_supply(stack[1], -stack[2], caller) end
  queue(MAIL_OUTBOX, { claimed = { uid = parcel.owner, id = id, withdrawn = true } }, MAIL_LANES, id)
end

-- Stages the emptying of a parcel into its owner's bag and balances. Returns its contents, or nil and a
-- refusal, which stages nothing.
local function open_parcel(uid, id)
  local parcel = record(PARCELS, id)
  if not parcel or parcel.owner ~= uid then return nil, 'no_parcel' end
  if parcel.expires and parcel.expires <= now_ms() then return nil, 'expired' end
  for _, stack in ipairs(parcel.contents) do
    if stack[2] > MAX_AMOUNT - held(uid, stack[1]) then return nil, 'overflow' end
  end
  remove_parcel(id, parcel)
  for _, stack in ipairs(parcel.contents) do move(uid, stack[1], stack[2]) end
  queue(MAIL_OUTBOX, { claimed = { uid = uid, id = id } }, MAIL_LANES, id)
  return parcel.contents
end
