-- Arguments: the operator, the start of the fingerprint, how long it holds in milliseconds.
-- Refuses: job_not_found, own_job, fingerprint_mismatch, not_awaiting_approval.

local operator, fingerprint, life = ...
if not job then return nil, 'job_not_found' end
if operator == job.author then return nil, 'own_job' end
if string.sub(job.fingerprint, 1, #fingerprint) ~= fingerprint then return nil, 'fingerprint_mismatch' end
if job.state ~= 'awaiting_approval' then
  local is_repeat = job.approver == operator and not job.cancelled_by
  return nil, not is_repeat and 'not_awaiting_approval it is ' .. job.state or nil
end
job.state, job.approver, job.approved_until = 'running', operator, now + life
log('approve', job.fingerprint, operator)
save_job()
