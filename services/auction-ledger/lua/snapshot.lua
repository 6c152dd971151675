-- Reads the supply totals and the journal position that they belong to.
-- KEYS: journal, supply. Returns: the position, and the supply hash as a flat list.
local last = call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
return { last and last[1] or '0-0', call('HGETALL', KEYS[2]) }
