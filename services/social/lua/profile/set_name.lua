-- Gives a player a display name, and frees the one before.
-- KEYS: uids by form, forms by uid. Arguments: uid, the name, the forms under which it must be unique.
-- Refuses: name_taken.
local uid, name, forms = ...

for _, form in ipairs(forms) do
  if (call('HGET', KEYS[5], form) or uid) ~= uid then return nil, 'name_taken' end
end
for _, form in ipairs(record(KEYS[6], uid) or {}) do call('HDEL', KEYS[5], form) end
for _, form in ipairs(forms) do call('HSET', KEYS[5], form, uid) end
call('HSET', KEYS[6], uid, pack(forms))
local player = player_of(uid)
player.name, player.known = name, true
save_card(uid, player)
save_player(uid, player)
