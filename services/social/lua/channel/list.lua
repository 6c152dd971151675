-- Reads the channels of one map whose lease is running, in the order of registration.
-- KEYS: the map's channels. Returns: the channels.
local now, live = now_ms(), {}
for _, packed in ipairs(call('HVALS', KEYS[5])) do
  local channel = cmsgpack.unpack(packed)
  channel.status = channel.override or channel.status
  if channel.expires > now then live[#live + 1] = channel end
end
table.sort(live, function(a, b) return a.order < b.order end)
return live
