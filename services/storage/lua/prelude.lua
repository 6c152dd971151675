-- The start of every script.
local call, pack = redis.call, cmsgpack.pack

-- Runs a script's body. The outcome is '+' and the packed result, or '-' and the reason for a refusal.
local function run(body)
  local result, reason = body(cmsgpack.unpack(ARGV[1]))
  if reason then return '-' .. reason end
  return '+' .. pack(result)
end

-- Writes a whole number in full. Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%d', number)
end

-- Redis's clock, in Unix milliseconds: the one clock that every copy of a service agrees on.
local function now_ms()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- The same in microseconds, as text. No two scripts get the same, so it serves as a score and a cursor.
local function now_micros()
  local time = call('TIME')
  return digits(time[1] * 1000000 + time[2])
end

-- Reads a packed record from a hash, or nil.
local function record(key, field)
  local packed = call('HGET', key, field)
  return packed and cmsgpack.unpack(packed) or nil
end
