-- Reads a stretch of each history where a player belongs. KEYS: the last message id.
-- Arguments: uid, the scopes, the id to read after or nil, the id to read before or nil, the most messages
-- from each. Returns: the stretches as { messages, more, gap }, whom the player blocks, and the last id given out.
-- Refuses, for a lone scope: channel_unknown, not_in_team, not_in_guild.
local uid, scopes, after, before, count = ...
local player, stretches = player_of(uid), {}

local function id_of(entry)
  return tonumber(string.sub(entry, ID_START, ID_END))
end

-- How many entries have this id or a lower one.
local function entries_up_to(key, length, id)
  local low, high = 0, length
  while low < high do
    local middle = math.floor((low + high) / 2)
    if id_of(call('LINDEX', key, middle)) <= id then low = middle + 1 else high = middle end
  end
  return low
end

local function read(key)
  local length, head = call('LLEN', key), call('LINDEX', key, 0)
  local is_trimmed = head and #head == ID_END
  local oldest, from, to, more, gap = is_trimmed and 1 or 0
  if after then
    from = math.max(oldest, entries_up_to(key, length, after))
    to = math.min(length, from + count)
    -- A history that was quiet for too long has expired, and may have begun again.
    local may_have_expired = after > 0 and after / 1000 < now_ms() - HISTORY_MS
    more, gap = to < length, (is_trimmed or may_have_expired) and (not head or id_of(head) > after)
  else
    to = before and entries_up_to(key, length, before - 1) or length
    from = math.max(oldest, to - count)
    more, gap = from > oldest, false
  end
  return { from < to and call('LRANGE', key, from, to - 1) or {}, more, gap }
end

for _, scope in ipairs(scopes) do
  local group, refusal = group_of(uid, player, scope)
  if group then
    stretches[#stretches + 1] = read(history_key(group))
  elseif #scopes == 1 then
    return nil, refusal
  end
end
local reads_groups = #scopes > 1 or (scopes[1] ~= 'world' and scopes[1] ~= 'private')
if reads_groups and after and after < (player.forfeited or 0) then stretches[#stretches + 1] = { {}, false, true } end
local blocked = player.blocks and call('ZRANGE', PREFIX .. 'blocks:' .. uid, 0, -1) or {}
return { stretches, blocked, tonumber(call('GET', KEYS[5]) or 0) }
