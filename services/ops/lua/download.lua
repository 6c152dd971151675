-- Takes, renews or gives up a hold on an export's file, which is not deleted while anyone has one.
-- Arguments: the hold's id, its life in milliseconds or 0, and the operator for a new one.
-- Returns: the file. Refuses: job_not_found, no_file.

local hold, life, operator = ...
if not job then return nil, 'job_not_found' end
if not job.file or (operator and job.file_expires <= now) then return nil, 'no_file' end
call('ZADD', DOWNLOADS, digits(now + life), hold)
if operator then log('download', job.summary, operator) end
return job.file
