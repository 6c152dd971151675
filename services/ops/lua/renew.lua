-- Renews a lease, and notes an export's progress.
-- Arguments: the fencing number, the subjects, the lease in milliseconds, rows written. Refuses: lease_lost.

local fence, subjects, lease, rows = ...
if not job or not holds(subjects[1], fence) then return nil, 'lease_lost' end
-- A cancelled export stops at once. Anything else keeps what it has started.
local gives_up = job.cancelled_by and not job.needs_approval
for _, subject in ipairs(subjects) do call('ZADD', DUE, 'XX', digits(gives_up and now or now + lease), subject) end
if gives_up then return nil, 'lease_lost' end
job.rows = rows
save_job()
