-- Gives a player a display name, and frees the one before.
-- KEYS: uids by form, forms by uid. Arguments: uid, the name, the form under which it must be unique.
-- Refuses: name_taken.
local uid, name, form = ...

if (call('HGET', KEYS[5], form) or uid) ~= uid then return nil, 'name_taken' end
local player, earlier_form = player_of(uid), call('HGET', KEYS[6], uid)
if earlier_form then call('HDEL', KEYS[5], earlier_form) end
call('HSET', KEYS[5], form, uid)
call('HSET', KEYS[6], uid, form)
player.name, player.known = name, true
save_card(uid, player)
save_player(uid, player)
