-- Sets or lifts an operator's status. KEYS: the map's channels. Arguments: channel id, status.
-- Refuses: channel_not_found.
local id, status = ...

local channel = record(KEYS[5], id)
if not channel then return nil, 'channel_not_found' end
channel.override = status ~= 'serving' and status or nil
call('HSET', KEYS[5], id, pack(channel))
