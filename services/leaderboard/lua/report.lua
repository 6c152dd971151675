-- Enters scores: all of them or none.
-- Arguments: the rules, 'replace', 'best' or 'add', and a list of {score, uid}. Refuses: overflow.

local rules, scoring, reports = ...
local season = running_season(rules)
local scores, members = key_of('scores', season), season.by_arrival and key_of('members', season)
local needs_last, entries, changed = scoring ~= 'replace' or members, {}, {}

for _, report in ipairs(reports) do
  local uid, score = report[2], report[1] * season.sign
  local entry = entries[uid] or { uid = uid }
  if needs_last and not entries[uid] then
    entry.member = member_of(season, uid)
    entry.score = entry.member and tonumber(call('ZSCORE', scores, entry.member)) or nil
  end
  if entry.score and scoring == 'add' then score = entry.score + score end
  if entry.score and scoring == 'best' then score = math.max(entry.score, score) end
  if math.abs(score) == math.huge then return nil, 'overflow ' .. uid end
  if score ~= entry.score then
    changed[#changed + 1] = entry
    entry.score, entry.turn = score, #changed
  end
  entries[uid] = entry
end

local last_arrival = members and #changed > 0 and call('HINCRBY', members, '*', digits(#changed))
for turn, entry in ipairs(changed) do
  if turn == entry.turn then
    local member = entry.uid
    if members then
      member = digits(9e15 - (last_arrival - #changed + turn)) .. entry.uid
      if entry.member then call('ZREM', scores, entry.member) end
      call('HSET', members, entry.uid, member)
    end
    call('ZADD', scores, string.format('%.17g', entry.score), member)
  end
end
