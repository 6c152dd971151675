-- Counts events towards the quests that they feed, unless those are locked.
-- KEYS: the player's progress. Arguments: the events as {count, goals}, and the goals' chains by id.
-- Returns: the ids of the quests that this completed.
local events, chains = ...
local states, changed, newly_completed = {}, {}, {}

local function state_of(goal)
  states[goal.id] = states[goal.id] or record(KEYS[1], goal.id) or { count = 0 }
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
      changed[goal.id] = state
      if state.count == goal.required then
        state.completed = true
        newly_completed[#newly_completed + 1] = goal.id
      end
    end
  end
end

for id, state in pairs(changed) do call('HSET', KEYS[1], id, pack(state)) end
return newly_completed
