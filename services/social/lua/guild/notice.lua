-- Sets the notice. Arguments: uid, guild id, the notice, the notice as JSON. Refuses: as `authorize`.
local uid, id, notice, notice_json = ...

local guild, refusal = authorize(id, uid, 'notice')
if not guild then return nil, refusal end

guild.notice = notice
call('HSET', GUILDS, id, pack(guild))
push_to_group('guild/' .. id, 'gateway', guild_push('notice', id, uid, '"notice":' .. notice_json .. ','))
