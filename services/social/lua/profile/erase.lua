-- Forgets a player who has no socket, team or guild any more. Only the number of their session stays, which
-- keeps its tokens void. KEYS: uids by form, forms by uid. Arguments: uid.

local uid = ...
local mirrors = {
  friends = 'friends', ['friend-requests-in'] = 'friend-requests-out', ['friend-requests-out'] = 'friend-requests-in',
}
for own, theirs in pairs(mirrors) do
  for _, other in ipairs(call('ZRANGE', PREFIX .. own .. ':' .. uid, '0', '-1')) do
    call('ZREM', PREFIX .. theirs .. ':' .. other, uid)
  end
  call('UNLINK', PREFIX .. own .. ':' .. uid)
end
call('UNLINK', PREFIX .. 'blocks:' .. uid, PREFIX .. 'unread:' .. uid, PREFIX .. 'kept:' .. uid)
call('UNLINK', history_key('private/' .. uid))
for _, form in ipairs(record(KEYS[6], uid) or {}) do call('HDEL', KEYS[5], form) end
call('HDEL', KEYS[6], uid)

local player = player_of(uid)
for _, socket in pairs(player.sockets) do tell_edge(socket, 'evict', ' kicked') end
save_and_regroup(uid, { session = player.session, ended_by = player.ended_by, sockets = {}, online = player.online })
save_player(uid, { session = player.session, ended_by = player.ended_by, sockets = {} })
call('HDEL', PREFIX .. 'cards', uid)
