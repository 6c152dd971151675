-- Turns a request down. Arguments: uid, applicant. Refuses: request_not_found.
local uid, applicant = ...
local mine, theirs = both_sides()

if not remove_request(applicant, theirs, uid, mine) then return nil, 'request_not_found' end
notify_friend(applicant, 'rejected', uid)
