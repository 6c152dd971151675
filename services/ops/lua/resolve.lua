-- Settles a stuck item as a person says.
-- Arguments: the operator, subject, 'retry', 'succeeded' or 'failed', for how long op keys can be relied on.
-- Refuses: job_not_found, item_not_stuck, key_lapsed.

local operator, subject, resolution, key_life = ...
if not job then return nil, 'job_not_found' end
local item = record(ITEMS, subject)
if not item or not item.stuck then return nil, 'item_not_stuck' end
local retries = resolution == 'retry'
if retries and job.uses_keys and now - item.first > key_life then return nil, 'key_lapsed' end
item.stuck, item.doubts, item.detail = nil, 0, retries and item.detail or 'resolved by ' .. operator
put_item(subject, item, retries and 'unknown' or resolution, retries and now or nil)
if job.state == 'needs_attention' then job.state = job.cancelled_by and 'cancelling' or 'running' end
log('resolve', subject .. ': ' .. resolution, operator)
save_job()
