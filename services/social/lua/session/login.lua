-- Starts a session: closes older sockets, saves the place and clears the offline mark.
-- Arguments: uid, session, the assigned channel or nil. Returns: any team, guild id and name.
local uid, session, channel = ...

local player = player_of(uid)
advance_session(uid, player, session, 'logged_in_elsewhere')
if session == player.session then
  if channel then settle_in(player, channel) end
  player.left, player.known = nil, true
  save_and_regroup(uid, player)
  -- A login through a game server opens no socket, which is what otherwise lists a player.
  save_card(uid, player)
end

local team = player.team and record(TEAMS, player.team)
return { team = team and { id = player.team, members = team.members }, guild = player.guild, name = player.name }
