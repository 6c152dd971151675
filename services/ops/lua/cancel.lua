-- Arguments: the operator, whether they are an administrator. Refuses: job_not_found, not_author, already_ended.

local operator, is_administrator = ...
if not job then return nil, 'job_not_found' end
if operator ~= job.author and not is_administrator then return nil, 'not_author' end
if job.cancelled_by then return end
if job.ended then return nil, 'already_ended' end
cancel(operator)
save_job()
