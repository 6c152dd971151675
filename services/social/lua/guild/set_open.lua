-- Switches between admitting anyone and by approval. Arguments: uid, guild id, whether open. Refuses: as `authorize`.
local uid, id, open = ...
local guild, refusal = authorize(id, uid, 'access')
if not guild then return nil, refusal end

guild.open = open
call('HSET', GUILDS, id, pack(guild))
