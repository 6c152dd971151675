-- A listing is { seller, item, count, currency, category, price, fee, listed, ends, min_bid, bid, bidder }.
-- Every script here is given a new mail id, the market's rules, and then the list of its own arguments.
-- Percentages are in hundredths.

local LISTINGS, LISTING_INDEX = KEYS[12], KEYS[13]
local PAUSED = '*'
local now = now_ms()
local mail_id, rules, arguments, notices, mails_sent

local function start_trade(...)
  mail_id, rules, arguments = ...
  notices, mails_sent = {}, 0
end

-- Rounded down, and exact although the product could pass 2^53.
local function share(amount, hundredths)
  local rest = math.fmod(amount, 10000)
  return (amount - rest) / 10000 * hundredths + math.floor(rest * hundredths / 10000)
end

-- The listing's members in the index, which src/market/browsing.rs describes and reads.
local function index_members(id, listing)
  local unit_price = (listing.price or listing.bid or listing.min_bid) / listing.count
  local by_price = ' ' .. struct.pack('>dd', unit_price, listing.listed) .. id
  local by_end = ' ' .. struct.pack('>d', listing.ends) .. id
  local priced = '$' .. listing.currency
  local members = {
    priced .. ' *' .. by_price, priced .. ' i:' .. listing.item .. by_price,
    'e *' .. by_end, 'e i:' .. listing.item .. by_end, 'e s:' .. listing.seller .. by_end,
  }
  if listing.category then
    members[6], members[7] = priced .. ' c:' .. listing.category .. by_price, 'e c:' .. listing.category .. by_end
  end
  if listing.bidder then members[#members + 1] = 'e b:' .. listing.bidder .. by_end end
  return members
end

local function save_listing(id, listing)
  local scored = {}
  for index, member in ipairs(index_members(id, listing)) do scored[2 * index - 1], scored[2 * index] = '0', member end
  write('ZADD', LISTING_INDEX, unpack(scored))
  write('HSET', LISTINGS, id, pack(listing))
end

local function unindex(id, listing)
  write('ZREM', LISTING_INDEX, unpack(index_members(id, listing)))
end

local function notify(uid, kind, id, listing, price)
  notices[#notices + 1] = { uid, kind, id, listing.item, listing.count, price, listing.currency }
end

-- Returns the mail's id.
local function mail(to, title, body, asset, count)
  mails_sent = mails_sent + 1
  local id = mails_sent == 1 and mail_id or mail_id .. '-' .. mails_sent
  local letter = { from = 'auction', title = title, body = body }
  ship({ id = id, to = to, letter = letter, attachments = { asset and { asset, count } } }, now)
  return id
end

local function lot_of(listing)
  return digits(listing.count) .. ' x ' .. listing.item
end

-- Pays what cannot be refused. What does not fit goes by mail.
local function pay(uid, listing, amount)
  local asset = '$' .. listing.currency
  if amount > 0 and move(uid, asset, amount) then
    mail(uid, 'Auction payment', 'Your balance could not hold this.', asset, amount)
  end
end

local function release_bid(id, listing)
  note('bid', id, '$' .. listing.currency, -listing.bid, 0)
end

-- Returns any bid to its bidder, who is told `kind` unless that is nil.
local function refund_bid(id, listing, kind)
  if not listing.bidder then return end
  release_bid(id, listing)
  pay(listing.bidder, listing, listing.bid)
  if kind then notify(listing.bidder, kind, id, listing, listing.bid) end
end

-- Takes a bid or the price from a player. Their own bid counts towards it, and another's is refunded.
local function charge(uid, id, listing, amount)
  if listing.bidder == uid then
    release_bid(id, listing)
    return move(uid, '$' .. listing.currency, listing.bid - amount)
  end
  local refusal = move(uid, '$' .. listing.currency, -amount)
  if not refusal then refund_bid(id, listing, 'outbid') end
  return refusal
end

local function remove_listing(id, listing)
  note('listing', id, listing.item, -listing.count, 0)
  unindex(id, listing)
  write('HDEL', LISTINGS, id)
  involve(listing.seller)
end

local function return_lot(id, listing, title, why)
  remove_listing(id, listing)
  local body = 'Your ' .. lot_of(listing) .. ' came back.' .. (why and why ~= '' and ' ' .. why or '')
  return mail(listing.seller, title, body, listing.item, listing.count)
end

local function confiscate(id, listing)
  remove_listing(id, listing)
  count_supply(listing.item, -listing.count)
end

-- Hands the lot over for a price that has been taken. Returns the id of the buyer's mail.
local function complete_sale(id, listing, buyer, price)
  local MAX_SALES_KEPT = 1000
  local fee, sales = share(price, listing.fee), key_of('sales', listing.item)
  remove_listing(id, listing)
  local sent = mail(buyer, 'Auction purchase', 'You bought ' .. lot_of(listing) .. '.', listing.item, listing.count)
  pay(listing.seller, listing, price - fee)
  if fee > 0 then count_supply('$' .. listing.currency, -fee, 'ledger:fee') end
  write('LPUSH', sales, pack({ now, listing.count, price, listing.currency }))
  write('LTRIM', sales, '0', digits(MAX_SALES_KEPT - 1))
  notify(listing.seller, 'sold', id, listing, price)
  if rules.mail_sellers then
    local proceeds = digits(price - fee) .. ' ' .. listing.currency
    mail(listing.seller, 'Auction sold', 'Your ' .. lot_of(listing) .. ' brought you ' .. proceeds .. '.')
  end
  return sent
end

-- Returns the mail id, or nil and a refusal.
local function buy_out(id, listing, buyer)
  local proceeds = listing.price - share(listing.price, listing.fee)
  local refusal = charge(buyer, id, listing, listing.price)
    or proceeds > MAX_AMOUNT - held(listing.seller, '$' .. listing.currency) and 'overflow'
  if refusal then return nil, refusal end
  local sent = complete_sale(id, listing, buyer, listing.price)
  commit('buy', buyer, nil, notices)
  return sent
end

-- Why the player may not trade now, if they may not.
local function barred(uid, seller)
  local frozen = first_frozen(PAUSED, uid, seller or uid)
  return frozen and (frozen == PAUSED and 'market_paused' or frozen == uid and 'trading_frozen' or 'seller_frozen')
end

-- Returns a listing that this player may buy or bid on, or nil and a refusal.
local function offered_to(uid, id)
  local listing = record(LISTINGS, id)
  if not listing or listing.ends <= now then return nil, barred(uid) or 'no_listing' end
  local refusal = barred(uid, listing.seller) or listing.seller == uid and 'self_purchase'
  if refusal then return nil, refusal end
  return listing
end
