-- Sets a member's role. Arguments: uid, guild id, target, 'officer' or 'member'. Refuses: as `authorize`.
local uid, id, target, role = ...

local guild, refusal = authorize(id, uid, 'promote', target)
if not guild then return nil, refusal end

if role == 'officer' then
  call('ZADD', OFFICERS, call('ZSCORE', MEMBERS, target), target)
else
  call('ZREM', OFFICERS, target)
end
push_to(player_of(target), 'gateway', guild_push('promoted', id, uid, '"role":"' .. role .. '",'))
