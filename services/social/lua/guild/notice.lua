-- Sets the notice. Arguments: uid, guild id, the notice, the notice as JSON. Refuses: as `authorize`, then muted.
local uid, id, notice, notice_json = ...

local guild, refusal = authorize(id, uid, 'notice')
if not guild then return nil, refusal end

if mute_of(player_of(uid), now_ms()) then return nil, 'muted' end
guild.notice = notice
call('HSET', GUILDS, id, pack(guild))
local push = guild_push('notice', id, uid, '"notice":' .. notice_json .. ',')
-- With its speaker named, those who block them are passed over.
push_to_group('guild/' .. id, 'gateway', (string.gsub(push, '\n', ' ' .. uid .. '\n', 1)))
