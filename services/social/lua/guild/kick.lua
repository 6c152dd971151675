-- Removes a member, who must then apply to return. Arguments: uid, guild id, target. Refuses: as `authorize`.
local uid, id, target = ...
local MAX_BARRED = 10000

local guild, refusal = authorize(id, uid, 'kick', target)
if not guild then return nil, refusal end

expel(target)
call('ZADD', BARRED, digits(now_ms()), target)
call('ZREMRANGEBYRANK', BARRED, 0, -MAX_BARRED - 1)
push_to(player_of(target), 'gateway', guild_push('kicked', id, uid))
