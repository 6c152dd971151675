-- Reads rows: from an offset, or on either side of a player.
-- Arguments: season, a uid or nil, the offset or else how far to either side, how many rows from an offset.
-- Returns: the board's size, the first row's offset, and the rows as {uid, score}. Refuses: season_not_found.

local number, uid, first, count = ...
local season = numbered(number)
if not season then return nil, 'season_not_found' end
local scores, rows = key_of('scores', season), {}
if uid then
  local member = member_of(season, uid)
  local own, reach = member and call('ZREVRANK', scores, member), first
  first = own and math.max(0, own - reach) or 0
  count = own and own + reach + 1 - first or 0
end
local stored = count > 0 and call('ZREVRANGE', scores, digits(first), digits(first + count - 1), 'WITHSCORES') or {}
for index = 1, #stored, 2 do
  rows[#rows + 1] = { uid_of(season, stored[index]), stored[index + 1] * season.sign }
end
return { call('ZCARD', scores), first, rows }
