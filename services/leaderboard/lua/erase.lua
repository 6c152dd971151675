-- Takes a player off every season. Arguments: uid.
-- Refuses: busy, while a season is half paid, since the ranks that are still owed would shift.

local uid, seasons = ..., {}
for index, packed in ipairs(call('LRANGE', SEASONS, '0', '-1')) do
  seasons[index] = cmsgpack.unpack(packed)
  if seasons[index].paid and not seasons[index].rewarded then return nil, 'busy' end
end
for _, season in ipairs(seasons) do take_off(season, uid) end
