-- Drops a job whose record has had its time, or cancels one that nobody has approved for as long.
-- KEYS after the job's: all jobs. Arguments: the job's id, the start of the key of a player's exports.

local id, exports_of = ...
if tonumber(call('ZSCORE', ENDED, id) or math.huge) > now then return end
if job and not job.ended then
  cancel(nil)
  return save_job()
end
for _, state in ipairs(STATES) do call('UNLINK', JOB .. ':' .. state) end
call('UNLINK', JOB, ITEMS, DUE, EVENTS, DOWNLOADS, PLAN)
call('ZREM', ENDED, id)
call('ZREM', KEYS[11], id)
if job and job.uid then call('SREM', exports_of .. job.uid, id) end
