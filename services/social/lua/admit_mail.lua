-- Says whether one player may write to another, and counts the mail.
-- KEYS: the sender's count for this minute. Arguments: uid, target, mails allowed a minute or 0.
-- Returns: the sender's mute, if any. Refuses: self_not_allowed, player_not_found, blocked, too_many_mails.

local uid, target, rate = ...
if uid == target then return nil, 'self_not_allowed' end
local sender, recipient = player_of(uid), player_of(target)
if not recipient.known then return nil, 'player_not_found' end
if has_blocked(uid, sender, target) or has_blocked(target, recipient, uid) then return nil, 'blocked' end
local mute = mute_of(sender, now_ms())
if mute or rate == 0 then return mute end
local sent = call('INCR', KEYS[5])
call('EXPIRE', KEYS[5], '60', 'NX')
if sent > rate then return nil, 'too_many_mails ' .. rate .. ' mails a minute' end
