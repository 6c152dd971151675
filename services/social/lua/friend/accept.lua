-- Accepts a request. Arguments: uid, applicant. Refuses: self_not_allowed, request_not_found, too_many_friends.
local uid, applicant = ...
local mine, theirs = both_sides()

if uid == applicant then return nil, 'self_not_allowed' end
if call('ZCARD', mine.friends) >= MAX_FRIENDS or call('ZCARD', theirs.friends) >= MAX_FRIENDS then
  return nil, call('ZSCORE', mine.received, applicant) and 'too_many_friends ' .. MAX_FRIENDS or 'request_not_found'
end
if not remove_request(applicant, theirs, uid, mine) then return nil, 'request_not_found' end
remove_request(uid, mine, applicant, theirs)
call('ZADD', mine.friends, '0', applicant)
call('ZADD', theirs.friends, '0', uid)
notify_friend(applicant, 'accepted', uid)
