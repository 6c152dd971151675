-- A history is a list of messages as JSON, each starting with its id of 16 digits. Once it has been
-- trimmed, its first entry is only that start of the last message dropped.
local ID_START, ID_END = 7, 22

-- The group that a scope means for this player, or nil and the reason.
local function group_of(uid, player, scope)
  if scope == 'private' then return 'private/' .. uid end
  if scope == 'team' then return player.team and 'team/' .. player.team, 'not_in_team' end
  if scope == 'guild' then return player.guild and 'guild/' .. player.guild, 'not_in_guild' end
  if scope ~= 'channel' then return 'world' end
  local place = place_of(player)
  return place and channel_group(place), 'channel_unknown'
end

-- The player's mute, if it is in force.
local function mute_of(player, now)
  local mute = player.mute
  return mute and (mute['until'] == 0 or mute['until'] > now) and mute or nil
end
