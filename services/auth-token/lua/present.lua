-- Checks a token for a scope, and spends the scope if asked.
-- KEYS: the token. Arguments: the scope (nil checks only the token), whether to spend.
-- Returns: the status and the claims, or nil for an unknown token.
local scope, spend = ...

local packed = call('GET', KEYS[1])
if not packed then return nil end
local token = cmsgpack.unpack(packed)

if token.expires <= now_ms() then
  if spend then call('DEL', KEYS[1]) end
  return { 'expired', token.claims }
end
if token.spent[scope] then return { 'replayed', token.claims } end

local allowed = scope == nil
for _, held in ipairs(token.claims.scopes) do allowed = allowed or held == scope end
if not allowed then return { 'unauthorized', token.claims } end

if spend then
  token.spent[scope] = true
  call('SET', KEYS[1], pack(token), 'KEEPTTL')
end
return { 'valid', token.claims }
