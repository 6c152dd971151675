-- The parts of sending, and what all the waiting messages need of Redis. KEYS: the last message id.
local MAX_UNREAD_CONVERSATIONS, MAX_HISTORY_BYTES, LONG_BYTES, TRIM_SLACK, DAY_MS = 1000, 2097152, 1024, 100, 86400000
local MAX_KEPT_BYTES, ENVELOPE_BYTES = MAX_HISTORY_BYTES / 2, 300
local now, players, uids = now_ms(), {}, {}
-- An id is its time in milliseconds and three more digits.
local last_id = math.max(tonumber(call('GET', KEYS[5]) or 0), now * 1000)

preview(function(uid, _, _, target_uid)
  uids[#uids + 1] = uid
  uids[#uids + 1] = target_uid
end)
for index, packed in ipairs(call('HMGET', PLAYERS, unpack(uids))) do
  players[uids[index]] = packed and cmsgpack.unpack(packed) or { session = 0, sockets = {} }
end

local function trim(key, keep)
  call('LTRIM', key, -keep - 1, -1)
  call('LSET', key, 0, string.sub(call('LINDEX', key, 0), 1, ID_END))
  return keep
end

local function append(key, json)
  local length = call('RPUSH', key, json)
  if length > HISTORY_MESSAGES + TRIM_SLACK then length = trim(key, HISTORY_MESSAGES) end
  while #json > LONG_BYTES and length > 2 and call('MEMORY', 'USAGE', key, 'SAMPLES', '0') > MAX_HISTORY_BYTES do
    length = trim(key, length - 1 - math.ceil(length / 32))
  end
end

-- Counts a message as unread, unless it could push another kept one out of the history. One sender may
-- use half of the room. The room is whole again when the player next comes online.
local function keep_for(uid, player, sender_uid, content)
  local unread, kept = PREFIX .. 'unread:' .. uid, PREFIX .. 'kept:' .. uid
  local weight = math.max(#content + ENVELOPE_BYTES, math.floor(MAX_KEPT_BYTES / HISTORY_MESSAGES))
  local used = call('HMGET', kept, '', sender_uid)
  if (used[1] or 0) + weight > MAX_KEPT_BYTES or (used[2] and used[2] + weight > MAX_KEPT_BYTES / 2) then
    return false
  end
  if call('HEXISTS', unread, sender_uid) == 0 and call('HLEN', unread) >= MAX_UNREAD_CONVERSATIONS then return false end
  call('HINCRBY', kept, '', digits(weight))
  call('HINCRBY', kept, sender_uid, digits(weight))
  call('HINCRBY', unread, sender_uid, '1')
  call('PEXPIRE', kept, digits(HISTORY_MS))
  call('PEXPIRE', unread, digits(HISTORY_MS))
  if not player.has_kept then
    player.has_kept = true
    save_player(uid, player)
  end
  return true
end

-- A player's expiry is renewed once a day, which saves a command for each message.
local function append_private(uid, player, json)
  local key = history_key('private/' .. uid)
  append(key, json)
  if (player.history_until or 0) < now + HISTORY_MS then
    player.history_until = now + HISTORY_MS + DAY_MS
    call('PEXPIREAT', key, digits(player.history_until))
    save_player(uid, player)
  end
end

local function save_last_id()
  call('SET', KEYS[5], digits(last_id))
end

local function word(uid, sender, scope, content, target_uid)
  last_id = last_id + 1
  finally(save_last_id)
  local id = digits(last_id)
  local more = (sender.name and ',"fromName":' .. cjson.encode(sender.name) or '')
    .. (target_uid and ',"toUid":"' .. target_uid .. '"}' or '}')
  return '{"id":' .. id .. ',"sentAt":' .. string.sub(id, 1, -4) .. ',"scope":"' .. scope .. '","content":' .. content
    .. ',"fromUid":"' .. uid .. '"' .. more
end

-- One publication for each edge carries all its private messages.
local pushes = {}
local function publish_pushes()
  for link, parts in pairs(pushes) do call('SPUBLISH', PREFIX .. 'to-link:' .. link, table.concat(parts)) end
  pushes = {}
end

local function push_private(socket, json)
  local parts = pushes[socket[1]] or {}
  local count = #parts
  parts[count + 1], parts[count + 2] = '\0push ' .. digits(socket[2]) .. ' chat:message\n', json
  pushes[socket[1]] = parts
  finally(publish_pushes)
end

local function send_private(uid, sender, content, target_uid, keep)
  local target = players[target_uid]
  local socket = socket_for(target, 'chat')
  if not socket and not keep then return 'target_offline' end
  if not target.known then return 'player_not_found' end
  if has_blocked(target_uid, target, uid) then return 'blocked' end
  if not socket and not keep_for(target_uid, target, uid, content) then return 'too_many_unread' end
  local json = word(uid, sender, 'private', content, target_uid)
  append_private(target_uid, target, json)
  if uid ~= target_uid then append_private(uid, sender, json) end
  if socket then push_private(socket, json) end
end

-- The key holds when the sender's allowance is whole again.
local function spend_allowance(uid)
  if WORLD_CHAT_RATE == 0 then return true end
  local key, cost = PREFIX .. 'world-chat:' .. uid, math.ceil(60000 / WORLD_CHAT_RATE)
  local whole_again = math.max(tonumber(call('GET', key) or 0), now) + cost
  if whole_again - now > WORLD_CHAT_BURST * cost then return false end
  return call('SET', key, digits(whole_again), 'PX', digits(whole_again - now))
end

local function send_to_group(uid, sender, scope, content, map, channel)
  local group, refusal = group_of(uid, sender, scope)
  if not group then return refusal end
  local place = sender.place
  if scope == 'channel' and ((map or place.map) ~= place.map or (channel or place.channel) ~= place.channel) then
    return 'channel_unknown'
  end
  if scope == 'world' and not spend_allowance(uid) then return 'rate_limited' end

  -- Clients count on the ids that they are pushed rising, whatever the scope.
  publish_pushes()
  local json, key = word(uid, sender, scope, content), history_key(group)
  append(key, json)
  call('PEXPIRE', key, digits(HISTORY_MS))
  if scope ~= 'team' then
    return push_to_group(group, 'chat', 'chat:message ' .. uid .. '\n' .. json, socket_for(sender, 'chat'))
  end
  for _, member in ipairs(record(TEAMS, sender.team).members) do
    local mate = member ~= uid and player_of(member)
    if mate and not has_blocked(member, mate, uid) then push_to(mate, 'chat', 'chat:message\n' .. json) end
  end
end
