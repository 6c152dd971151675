-- Reads a guild, and for a member its notice and a page of members with their ranks.
-- Arguments: uid, guild id, cursor, limit. Refuses: guild_not_found.
local uid, id, cursor, limit = ...
local guild = record(GUILDS, id)
if not guild then return nil, 'guild_not_found' end
if not rank_of(guild, uid) then return { summary_of(id, guild), '', roll_of({}), {} } end

local members, next_cursor = page(MEMBERS, cursor, limit)
local roles = #members > 0 and call('ZMSCORE', OFFICERS, unpack(members)) or {}
for index, member in ipairs(members) do
  roles[index] = member == guild.leader and 'leader' or roles[index] and 'officer' or 'member'
end
return { summary_of(id, guild), guild.notice, roll_of(members, next_cursor), roles }
