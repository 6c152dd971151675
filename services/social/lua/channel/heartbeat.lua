-- Takes, renews or releases leases on channels of one map.
-- KEYS: the map's channels. Arguments: owner, the channels, whether to release.
-- Returns: for each channel, whether the owner now holds it. Refuses: too_many_channels.
local owner, reports, release = ...
local CHANNELS = KEYS[5]
local LEASE_MS, FORGET_MS, MAX_CHANNELS = 15000, 3600000, 1000

local now, held, newcomers = now_ms(), {}, 0
for index, report in ipairs(reports) do
  held[index] = record(CHANNELS, report.id)
  if not held[index] then newcomers = newcomers + 1 end
end

local last_order = 0
if newcomers > 0 and not release then
  local stored, kept = call('HGETALL', CHANNELS), 0
  for index = 1, #stored, 2 do
    local channel = cmsgpack.unpack(stored[index + 1])
    last_order = math.max(last_order, channel.order)
    if channel.expires < now - FORGET_MS then call('HDEL', CHANNELS, stored[index]) else kept = kept + 1 end
  end
  if kept + newcomers > MAX_CHANNELS then return nil, 'too_many_channels ' .. MAX_CHANNELS end
end

local owned = {}
for index, report in ipairs(reports) do
  local old = held[index]
  local ours = old and old.owner == owner
  owned[index] = not release and (ours or not old or old.expires <= now)
  if owned[index] or ours then
    if not old then last_order = last_order + 1 end
    report.owner, report.expires = owner, release and now or now + LEASE_MS
    report.order, report.override = old and old.order or last_order, old and old.override
    call('HSET', CHANNELS, report.id, pack(report))
  end
end
return owned
