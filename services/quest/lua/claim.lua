-- Marks a completed quest as rewarded, and queues the payment.
-- KEYS after the progress: the ledger outbox.
-- Arguments: quest id, its requirement or nil, its period or nil, the time, the payment.
-- Returns: the rewards. Refuses: quest_not_found, not_ready, already_claimed.

local id, required, period, now, payment = ...
if not required then return nil, 'quest_not_found ' .. id end
local state = stored_state(id, period, now)
if not (state.completed or state.count >= required) then return nil, 'not_ready' end
if state.rewarded then return nil, 'already_claimed' end
state.completed, state.rewarded = true, true
call('HSET', KEYS[1], id, pack(state))
if #payment.pay.rewards > 0 then post(KEYS[2], payment) end
return payment.pay.rewards
