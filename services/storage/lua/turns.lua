-- Lets calls that wait together take turns in one run of a script.
-- KEYS: those that the calls have in common, then each call's own. ARGV: each call's, then the number of calls.
-- From here on, KEYS and ARGV are as they would be if the call whose turn it is ran alone.
local ALL_KEYS, ALL_ARGV = KEYS, ARGV
local TURNS = tonumber(ALL_ARGV[#ALL_ARGV])
local COMMON_KEYS, OWN_ARGV = #ALL_KEYS - TURNS * OWN_KEYS, (#ALL_ARGV - 1) / TURNS
KEYS, ARGV = { unpack(ALL_KEYS, 1, COMMON_KEYS + OWN_KEYS) }, { unpack(ALL_ARGV, 1, OWN_ARGV) }
local last_actions = {}

function finally(action)
  last_actions[action] = true
end

-- For reading ahead: calls `visit` with the arguments of each call.
local function preview(visit)
  for first = 1, TURNS * OWN_ARGV, OWN_ARGV do visit(cmsgpack.unpack(ALL_ARGV[first])) end
end

-- Returns a reply for each call. One that fails leaves the others alone.
local function take_turns(runner, body)
  local replies = {}
  for turn = 0, TURNS - 1 do
    for index = COMMON_KEYS + 1, COMMON_KEYS + OWN_KEYS do KEYS[index] = ALL_KEYS[index + turn * OWN_KEYS] end
    for index = 1, OWN_ARGV do ARGV[index] = ALL_ARGV[index + turn * OWN_ARGV] end
    local finished, reply = pcall(runner, body)
    replies[turn + 1] = finished and reply or { err = 'ERR ' .. tostring(reply) }
  end
  for action in pairs(last_actions) do action() end
  return replies
end
