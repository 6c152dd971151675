-- Sets the notice. Arguments: uid, guild id, the notice, the notice as JSON.
-- Returns: the player's mute, if that prevents it. Refuses: as `authorize`.
local uid, id, notice, notice_json = ...

local guild, refusal = authorize(id, uid, 'notice')
if not guild then return nil, refusal end

local mute = mute_of(player_of(uid), now_ms())
if mute then return mute end
guild.notice = notice
call('HSET', GUILDS, id, pack(guild))
local push = guild_push('notice', id, uid, '"notice":' .. notice_json .. ',')
-- With its speaker named, those who block them are passed over.
push_to_group('guild/' .. id, 'gateway', (string.gsub(push, '\n', ' ' .. uid .. '\n', 1)))
