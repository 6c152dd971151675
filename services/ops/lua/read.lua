-- Returns: the job, and how many items are in each state. Refuses: job_not_found.

if not job then return nil, 'job_not_found' end
local counts = {}
for index, state in ipairs(STATES) do counts[index] = count(state) end
return { job, counts }
