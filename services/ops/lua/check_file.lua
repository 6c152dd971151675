-- Says whether a file may be deleted, and otherwise when to ask again. Once this says yes, no download starts.
-- Arguments: the file as FILES lists it, and its fencing number.

local file, fence = ...
local RECHECK_MS = 1000
local is_kept = job and holds(job.uid or 'journal', fence) and now + RECHECK_MS
if job and job.file == file then
  call('ZREMRANGEBYSCORE', DOWNLOADS, '0', digits(now))
  is_kept = job.file_expires > now and job.file_expires or call('EXISTS', DOWNLOADS) == 1 and now + RECHECK_MS
  if not is_kept then
    job.file, job.last_file = nil, file
    log('file deleted')
    save_job()
  end
end
if is_kept then call('ZADD', FILES, digits(is_kept), file) end
return not is_kept
