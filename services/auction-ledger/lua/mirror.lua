-- A mirror is a table of what the script knows of a hash, with false for a field that is not there. Each field is
-- read once, so changes that take turns can read and write a hash in one command for them all.
local mirrors = {}

local function mirror(key)
  local known = {}
  setmetatable(known, { __index = function(_, field)
    known[field] = call('HGET', key, field)
    return known[field]
  end })
  mirrors[known] = { key = key, unsaved = {} }
  return known
end

local function read_ahead(known, fields)
  local values = call('HMGET', mirrors[known].key, unpack(fields))
  for index = 1, #fields do known[fields[index]] = values[index] end
end

local function set_field(known, field, value)
  known[field], mirrors[known].unsaved[field] = value, true
end

local function save_mirrors()
  -- Lua's `unpack` fails at 8,000.
  local MAX_VALUES = 1000
  for known, hash in pairs(mirrors) do
    local values, count = {}, 0
    for field in pairs(hash.unsaved) do
      if known[field] then
        values[count + 1], values[count + 2], count = field, known[field], count + 2
      else
        call('HDEL', hash.key, field)
      end
    end
    for first = 1, count, MAX_VALUES do
      call('HSET', hash.key, unpack(values, first, math.min(first + MAX_VALUES - 1, count)))
    end
  end
end
