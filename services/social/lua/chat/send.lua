-- Stores a message, and pushes it to everyone else in its scope.
-- Arguments: uid or '' for the system, scope, content as JSON, target uid or nil, the map and channel that the
-- sender expects or nil, whether to keep it for an offline target. Returns: { id }, or { 0, the sender's mute }.
-- Refuses: channel_unknown, not_in_team, not_in_guild, target_offline, player_not_found, blocked, too_many_unread,
-- rate_limited.
local uid, scope, content, target_uid, map, channel, keep = ...

local sender = players[uid]
local mute = mute_of(sender, now)
if mute then return { 0, mute } end
local refusal
if scope == 'private' then
  refusal = send_private(uid, sender, content, target_uid, keep)
else
  refusal = send_to_group(uid, sender, scope, content, map, channel)
end
return { last_id }, refusal
