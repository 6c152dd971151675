-- The start of every script.
local call, pack, KEYS, ARGV = redis.call, cmsgpack.pack, KEYS, ARGV

-- Runs a script's body. The outcome is '+' and the packed result, or '-' and the reason for a refusal.
local function run(body)
  local result, reason = body(cmsgpack.unpack(ARGV[1]))
  if reason then return '-' .. reason end
  return '+' .. pack(result)
end

-- Does something by the end of the script. Where calls take turns, that is once for them all.
local function finally(action)
  action()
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

-- The same in microseconds, as text. No two calls get the same, so it serves as a score and a cursor.
local last_micros = 0
local function now_micros()
  local time = call('TIME')
  last_micros = math.max(last_micros + 1, time[1] * 1000000 + time[2])
  return digits(last_micros)
end

-- Reads a packed record from a hash, or nil.
local function record(key, field)
  local packed = call('HGET', key, field)
  return packed and cmsgpack.unpack(packed) or nil
end
