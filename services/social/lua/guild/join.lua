-- Enters an open guild, or founds one. Arguments: uid, guild id, whether the id has a listed word.
-- Refuses: already_in_guild, text_refused, permission_denied, guild_full.
local uid, id, is_offensive = ...

local current = player_of(uid).guild
if current == id then return end
if current then return nil, 'already_in_guild' end

local guild = record(GUILDS, id)
if not guild and is_offensive then return nil, 'text_refused' end
if not guild then return found(id, uid, '', string.lower(id), nil, true) end
if not guild.open or call('ZSCORE', BARRED, uid) then return nil, 'permission_denied' end
if is_full(guild) then return nil, 'guild_full' end
admit(id, guild, uid)
