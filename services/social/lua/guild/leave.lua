-- Leaves a guild. A leader hands over to the senior officer, else the senior member.
-- Arguments: uid, guild id. Refuses: not_member.
local uid, id = ...

if player_of(uid).guild ~= id then return nil, 'not_member' end
expel(uid)

local guild = record(GUILDS, id)
if guild.leader ~= uid then return end
guild.leader = call('ZPOPMIN', OFFICERS)[1] or call('ZRANGE', MEMBERS, 0, 0)[1]
if guild.leader then call('HSET', GUILDS, id, pack(guild)) else delete_guild(id, guild) end
