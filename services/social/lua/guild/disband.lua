-- Ends a guild. Arguments: uid, guild id. Refuses: as `authorize`.
local uid, id = ...

local guild, refusal = authorize(id, uid, 'disband')
if not guild then return nil, refusal end

push_to_group('guild/' .. id, 'gateway', guild_push('disbanded', id, uid))
for _, member in ipairs(call('ZRANGE', MEMBERS, 0, -1)) do set_guild(member, nil) end
delete_guild(id, guild)
