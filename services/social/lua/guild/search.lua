-- Finds guilds by any part of their folded name.
-- KEYS: only guilds. Arguments: the folded text, cursor, limit. Returns: summaries, and the next cursor or ''.
local text, cursor, limit = ...
local start = cursor ~= '' and '(' .. cursor or '[' .. text
local terms = call('ZRANGE', SEARCH_TERMS, start, '(' .. text .. '\255', 'BYLEX', 'LIMIT', 0, limit + 1)

local found = {}
for index = 1, math.min(#terms, limit) do
  local ending, id = string.match(terms[index], '^(.*)\t(.*)$')
  local guild = record(GUILDS, id)
  -- A name that holds the text twice is listed for the first time only.
  if string.find(guild.folded, text, 1, true) == #guild.folded - #ending + 1 then
    found[#found + 1] = summary_of(id, guild)
  end
end
return { found, #terms > limit and terms[limit] or '' }
