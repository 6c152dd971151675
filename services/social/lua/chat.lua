-- Sends a player's message to everyone else in its scope.
-- Arguments: uid, scope, the push, target uid or nil, the map and channel that the sender expects or nil.
-- Refuses: channel_unknown, not_in_team, not_in_guild, target_offline.
local uid, scope, push, target, map, channel = ...

if scope == 'private' then
  if not push_to(player_of(target), 'chat', push) then return nil, 'target_offline' end
  return
end

local sender, group = player_of(uid), 'world'
if scope == 'team' then
  if not sender.team then return nil, 'not_in_team' end
  return push_to_team(record(TEAMS, sender.team), 'chat', push, uid)
elseif scope == 'guild' then
  if not sender.guild then return nil, 'not_in_guild' end
  group = 'guild/' .. sender.guild
elseif scope == 'channel' then
  local place = place_of(sender)
  if not place or (map or place.map) ~= place.map or (channel or place.channel) ~= place.channel then
    return nil, 'channel_unknown'
  end
  group = 'channel/' .. place.map .. '/' .. place.channel
end
push_to_group(group, 'chat', push, socket_for(sender, 'chat'))
