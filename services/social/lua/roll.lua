-- Pages of players. A roll is { the uids, their cards, the next cursor or '' }, the first two joined by
-- line breaks. A card is 1 or 0 for being online, and then any display name.

local function roll_of(uids, cursor)
  local cards = #uids > 0 and call('HMGET', PREFIX .. 'cards', unpack(uids)) or {}
  for index = 1, #uids do cards[index] = cards[index] or '0' end
  return { table.concat(uids, '\n'), table.concat(cards, '\n'), cursor or '' }
end

-- Reads a sorted set whose scores are all different, or with `by_uid` all equal. Returns uids and a cursor.
local function page(key, cursor, limit, by_uid)
  local uids
  if cursor == '' then
    uids = call('ZRANGE', key, '0', digits(limit))
  else
    uids = call('ZRANGE', key, '(' .. cursor, by_uid and '+' or '+inf', by_uid and 'BYLEX' or 'BYSCORE',
      'LIMIT', '0', digits(limit + 1))
  end
  if #uids <= limit then return uids end
  uids[limit + 1] = nil
  return uids, by_uid and uids[limit] or digits(tonumber(call('ZSCORE', key, uids[limit])))
end
