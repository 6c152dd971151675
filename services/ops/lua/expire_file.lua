-- For an erasure: cancels an export or ends its file's life. Returns: whether nothing is left of it.

if not job then return true end
if not job.ended and not job.cancelled_by then cancel(nil) end
if job.file then
  job.file_expires = math.min(job.file_expires, now)
  call('ZADD', FILES, digits(now), job.file)
end
save_job()
return job.ended ~= nil and not job.file and not call('ZSCORE', FILES, job.last_file or '')
