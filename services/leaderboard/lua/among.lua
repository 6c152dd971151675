-- Reads some players' scores. Arguments: season, up to 5,001 uids.
-- Returns: {stored score, member, uid, score} for each who has one. Refuses: season_not_found.

local number, uids = ...
local season = numbered(number)
if not season then return nil, 'season_not_found' end
local members, found = season.by_arrival and call('HMGET', key_of('members', season), unpack(uids)) or uids, {}
for index = 1, #uids do members[index] = members[index] or '' end
for index, score in ipairs(call('ZMSCORE', key_of('scores', season), unpack(members))) do
  if score then found[#found + 1] = { tonumber(score), members[index], uids[index], score * season.sign } end
end
return found
