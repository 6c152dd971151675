-- Blocks a player, and ends what is between the two. Arguments: uid, target.
-- Refuses: self_not_allowed, too_many_blocks.
local uid, target = ...
local mine, theirs = both_sides()
local MAX_BLOCKS = 1000
local blocks = PREFIX .. 'blocks:' .. uid

if uid == target then return nil, 'self_not_allowed' end
if call('ZSCORE', blocks, target) then return end
if call('ZCARD', blocks) >= MAX_BLOCKS then return nil, 'too_many_blocks ' .. MAX_BLOCKS end

call('ZADD', blocks, '0', target)
call('ZREM', mine.friends, target)
call('ZREM', theirs.friends, uid)
remove_request(uid, mine, target, theirs)
remove_request(target, theirs, uid, mine)
call('HDEL', PREFIX .. 'unread:' .. uid, target)
local player = player_of(uid)
player.blocks = true
save_and_regroup(uid, player)
