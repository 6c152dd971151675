-- Sends a player's message to everyone else in its scope.
-- KEYS: for the world, when the sender's allowance is whole again.
-- Arguments: uid, scope, the push, target uid or nil, the map and channel that the sender expects or nil,
-- and for the world the messages allowed a minute and at once.
-- Refuses: channel_unknown, not_in_team, not_in_guild, target_offline, rate_limited.
local uid, scope, push, target, map, channel, per_minute, burst = ...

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
elseif per_minute > 0 then
  local now, cost = now_ms(), math.ceil(60000 / per_minute)
  local whole_again = math.max(tonumber(call('GET', KEYS[5]) or 0), now) + cost
  if whole_again - now > burst * cost then return nil, 'rate_limited' end
  call('SET', KEYS[5], digits(whole_again), 'PX', digits(whole_again - now))
end
push_to_group(group, 'chat', push, socket_for(sender, 'chat'))
