-- Lifts a block, if there is one. Arguments: uid, target.
local uid, target = ...
local blocks = PREFIX .. 'blocks:' .. uid

if call('ZREM', blocks, target) == 0 then return end
local player = player_of(uid)
player.blocks = call('EXISTS', blocks) == 1 or nil
save_and_regroup(uid, player)
