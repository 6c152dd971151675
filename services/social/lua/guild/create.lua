-- Founds a guild that admits by approval.
-- Arguments: uid, guild id, { name, the name folded }, most members or nil. Refuses: already_in_guild, guild_exists.
local uid, id, names, max_members = ...

if player_of(uid).guild then return nil, 'already_in_guild' end
if call('HEXISTS', GUILDS, id) == 1 then return nil, 'guild_exists' end
found(id, uid, names[1], names[2], max_members, false)
