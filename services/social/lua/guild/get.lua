-- Reads a guild with its officers and members. Arguments: guild id. Refuses: guild_not_found.
local guild = record(GUILDS, (...))
if not guild then return nil, 'guild_not_found' end
guild.officers, guild.members = call('ZRANGE', OFFICERS, 0, -1), call('ZRANGE', MEMBERS, 0, -1)
return guild
