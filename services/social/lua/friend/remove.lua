-- Ends a friendship on both sides. Arguments: uid, friend. Refuses: self_not_allowed, not_friends.
local uid, friend = ...
local mine, theirs = both_sides()

if uid == friend then return nil, 'self_not_allowed' end
if call('ZREM', mine.friends, friend) == 0 then return nil, 'not_friends' end
call('ZREM', theirs.friends, uid)
notify_friend(friend, 'removed', uid)
