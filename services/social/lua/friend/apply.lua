-- Asks for a friendship. Arguments: uid, target.
-- Refuses: self_not_allowed, already_friends, request_exists, player_not_found, blocked, too_many_friends,
-- too_many_requests.
local uid, target = ...
local mine, theirs = both_sides()

if uid == target then return nil, 'self_not_allowed' end
if call('ZSCORE', mine.friends, target) then return nil, 'already_friends' end
if call('ZSCORE', mine.made, target) then return nil, 'request_exists' end
local player = player_of(target)
if not player.known then return nil, 'player_not_found' end
if has_blocked(target, player, uid) or call('ZSCORE', PREFIX .. 'blocks:' .. uid, target) then return nil, 'blocked' end
if call('ZCARD', mine.friends) >= MAX_FRIENDS then return nil, 'too_many_friends ' .. MAX_FRIENDS end
if call('ZCARD', mine.made) >= MAX_REQUESTS or call('ZCARD', theirs.received) >= MAX_REQUESTS then
  return nil, 'too_many_requests ' .. MAX_REQUESTS
end

local now = now_micros()
call('ZADD', mine.made, now, target)
call('ZADD', theirs.received, now, uid)
notify_friend(target, 'applied', uid, player)
