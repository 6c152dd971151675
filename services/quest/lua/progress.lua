-- One player's progress, in KEYS[1]. A state is { count, completed, rewarded }, and also { changed, ends }:
-- when it last counted, and when the period in which it did so ends.

-- `period` is {start, end} for a quest that repeats. `State::is_stale` in src/book.rs gives the rule.
local function stored_state(id, period, now)
  local state = record(KEYS[1], id)
  if state and not (period and state.changed < period[1] and state.ends <= now) then return state end
  return { count = 0, changed = 0, ends = 0 }
end
