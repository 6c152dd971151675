-- Answers an application, which stays if the answer is refused.
-- Arguments: uid, guild id, applicant, whether to accept.
-- Refuses: as `authorize`, then application_not_found, already_in_guild, guild_full.
local uid, id, applicant, accept = ...

local guild, refusal = authorize(id, uid, 'approve')
if not guild then return nil, refusal end
if not call('ZSCORE', APPLICATIONS, applicant) then return nil, 'application_not_found' end

local player = player_of(applicant)
if accept then
  if player.guild then return nil, 'already_in_guild' end
  if is_full(guild) then return nil, 'guild_full' end
  admit(id, guild, applicant)
else
  call('ZREM', APPLICATIONS, applicant)
end
push_to(player, 'gateway', guild_push(accept and 'approved' or 'rejected', id, uid))
