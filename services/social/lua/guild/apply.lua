-- Applies to a guild. Arguments: uid, guild id.
-- Refuses: already_in_guild, guild_not_found, already_applied, guild_full, too_many_applications.
local uid, id = ...
local MAX_APPLICATIONS = 10000

if player_of(uid).guild then return nil, 'already_in_guild' end
local guild = record(GUILDS, id)
if not guild then return nil, 'guild_not_found' end
if call('ZSCORE', APPLICATIONS, uid) then return nil, 'already_applied' end
if is_full(guild) then return nil, 'guild_full' end
if call('ZCARD', APPLICATIONS) >= MAX_APPLICATIONS then return nil, 'too_many_applications ' .. MAX_APPLICATIONS end
call('ZADD', APPLICATIONS, now_micros(), uid)
