-- A board's seasons are a list, oldest first, whose last is the running one. A season is
-- { number, started, on_schedule, ends, sign, by_arrival, declared }, and once closed also
-- { closed, rewards, paid, rewarded }.
-- Its scores are stored times `sign`, so that the highest always leads. With `by_arrival`, a member is
-- a countdown and the uid, which the hash `members` finds.
-- KEYS: the seasons. The keys of a season are named here, since only that list says which is running.

local SEASONS = KEYS[1]
local COUNTDOWN_DIGITS = 16

local function key_of(name, season)
  return string.sub(SEASONS, 1, -1 - #'seasons') .. name .. ':' .. digits(season.number)
end

local function season_at(index)
  local packed = call('LINDEX', SEASONS, digits(index))
  return packed and cmsgpack.unpack(packed) or nil
end

-- For reading. 0 is the running one. Returns nil if there is none such.
local function numbered(number)
  local running = season_at(-1) or { number = 1, sign = 1 }
  if number == 0 or number == running.number then return running end
  return number < running.number and season_at(number - running.number - 1) or nil
end

local function member_of(season, uid)
  if season.by_arrival then return call('HGET', key_of('members', season), uid) end
  return uid
end

local function uid_of(season, member)
  return season.by_arrival and string.sub(member, COUNTDOWN_DIGITS + 1) or member
end

-- Returns whether the player was on it.
local function take_off(season, uid)
  local member = member_of(season, uid)
  if season.by_arrival then call('HDEL', key_of('members', season), uid) end
  return member and call('ZREM', key_of('scores', season), member) == 1
end

-- Closes the running season, if there is one, and starts the next. `rules` is `Rules` in src/store.rs.
local function start_season(running, rules)
  local season = { number = 1, started = rules.now, ends = rules.ends, declared = rules.declared }
  season.sign, season.by_arrival = rules.sign, rules.by_arrival
  if running then
    season.on_schedule = running.ends and running.ends <= rules.now
    season.declared = season.declared or running.declared
    running.closed, running.ends = true, math.min(running.ends or rules.now, rules.now)
    call('LSET', SEASONS, '-1', pack(running))
    season.number, season.started = running.number + 1, running.ends
  end
  call('RPUSH', SEASONS, pack(season))
  return season
end

-- For writing: the season that is running by now. It keeps the end that it was first given.
local latest -- Read once for all the calls that take turns.
local function running_season(rules)
  latest = latest or season_at(-1)
  local season = latest
  if not season or (season.ends and season.ends <= rules.now) then
    latest = start_season(season, rules)
    return latest
  end
  local is_reordered = (season.sign ~= rules.sign or season.by_arrival ~= rules.by_arrival)
    and call('EXISTS', key_of('scores', season)) == 0
  if is_reordered then season.sign, season.by_arrival = rules.sign, rules.by_arrival end
  if is_reordered or (rules.ends and not season.ends) or (rules.declared and not season.declared) then
    season.ends, season.declared = season.ends or rules.ends, season.declared or rules.declared
    call('LSET', SEASONS, '-1', pack(season))
  end
  return season
end
