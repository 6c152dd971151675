-- Counts events towards the quests that they feed, unless those are locked.
-- Arguments: uid, the time, the events as {count, goals}, the goals' chains by id, and periods by quest id.
-- Returns: the ids of the quests that this completed.
local uid, now, events, chains, periods = ...
local states, changed, newly_completed = {}, {}, {}

local function state_of(goal)
  states[goal.id] = states[goal.id] or stored_state(goal.id, periods[goal.id], now)
  return states[goal.id]
end

local function is_completed(goal)
  local state = state_of(goal)
  return state.completed or state.count >= goal.required
end

local function completed_in_a_row(chain)
  local count = 0
  while chain[count + 1] and is_completed(chain[count + 1]) do count = count + 1 end
  return count
end

for _, event in ipairs(events) do
  -- Locks are read before the event counts, so that it cannot also feed the quest that it unlocks.
  local reached = {}
  for id, chain in pairs(chains) do reached[id] = completed_in_a_row(chain) end

  for _, goal in ipairs(event[2]) do
    if not is_completed(goal) and (not goal.chain or goal.earlier <= reached[goal.chain]) then
      local state = state_of(goal)
      state.count = math.min(goal.required, state.count + event[1])
      changed[goal.id] = goal
      if state.count == goal.required then
        state.completed = true
        newly_completed[#newly_completed + 1] = goal.id
      end
    end
  end
end

local news = {}
for id, goal in pairs(changed) do
  -- Never back, whatever this copy's clock or content says.
  local state = states[id]
  state.changed, state.ends = math.max(state.changed, now), math.max(state.ends, periods[id] and periods[id][2] or 0)
  call('HSET', KEYS[1], id, pack(state))
  news[#news + 1] = pack({ uid, id, state.count, goal.required, state.completed or false })
end
tell(news)
return newly_completed
