-- Hands over the lead, and makes the leader an officer. Arguments: uid, guild id, target. Refuses: as `authorize`.
local uid, id, target = ...
local guild, refusal = authorize(id, uid, 'transfer', target)
if not guild then return nil, refusal end

guild.leader = target
call('HSET', GUILDS, id, pack(guild))
call('ZREM', OFFICERS, target)
call('ZADD', OFFICERS, call('ZSCORE', MEMBERS, uid), uid)
push_to_group('guild/' .. id, 'gateway', guild_push('transferred', id, uid, '"uid":"' .. target .. '",'))
