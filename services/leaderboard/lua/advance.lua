-- Closes a season whose time is up, queues some rewards of the oldest closed season that is owed any, and drops
-- the seasons that are no longer kept.
-- KEYS after the seasons: the outbox. Arguments: the rules, the board's id and name, its rewards as
-- {first rank, last rank, stacks}, how many closed seasons to keep. Returns: whether more may be due.

local rules, board, name, rewards, keep = ...
local RANKS_PER_STEP = 200
running_season(rules)

-- Seasons are rewarded in order, so those that are owed are the latest.
local index, season = -1, nil
while true do
  local earlier = season_at(index - 1)
  if not earlier or earlier.rewarded then break end
  index, season = index - 1, earlier
end

-- A copy whose content lacks the board leaves its rewards to one that has it.
if not season or (season.declared and not rules.declared) then return false end

-- The rewards are fixed here, so that a change of content cannot pay half of a season by other rules.
season.rewards, season.paid, season.rewarded = season.rewards or rewards, season.paid or 0, true
for _, reward in ipairs(season.rewards) do
  if reward[2] > season.paid then
    local first = math.max(reward[1], season.paid + 1)
    local last = math.min(reward[2], first + RANKS_PER_STEP - 1)
    local members = call('ZREVRANGE', key_of('scores', season), digits(first - 1), digits(last - 1))
    for offset, member in ipairs(members) do
      post(KEYS[2], { reward = {
        board = board, name = name, season = season.number, ended = season.ends,
        rank = first + offset - 1, uid = uid_of(season, member), stacks = reward[3],
      } })
    end
    season.paid, season.rewarded = last, #members <= last - first
    break
  end
end
if season.rewarded then season.rewards = nil end
call('LSET', SEASONS, digits(index), pack(season))
while call('LLEN', SEASONS) > keep + 1 and season_at(0).rewarded do
  local dropped = cmsgpack.unpack(call('LPOP', SEASONS))
  call('UNLINK', key_of('scores', dropped), key_of('members', dropped))
end
return true
