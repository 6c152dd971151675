-- Reads a page of applicants. Arguments: uid, guild id, cursor, limit. Refuses: as `authorize`.
local uid, id, cursor, limit = ...
local guild, refusal = authorize(id, uid, 'approve')
if not guild then return nil, refusal end
return roll_of(page(APPLICATIONS, cursor, limit))
