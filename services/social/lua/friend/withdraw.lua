-- Takes a request back. Arguments: uid, target. Refuses: request_not_found.
local uid, target = ...
local mine, theirs = both_sides()

if not remove_request(uid, mine, target, theirs) then return nil, 'request_not_found' end
notify_friend(target, 'withdrawn', uid)
