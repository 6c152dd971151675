-- A guild is { leader, name, folded, notice, max_members, open, joins }. Members and officers are scored by
-- the number of their joining. KEYS after the common four: guilds, then this guild's members, officers,
-- applications, and the kicked who may not walk back in.
local GUILDS, MEMBERS, OFFICERS, APPLICATIONS, BARRED = KEYS[5], KEYS[6], KEYS[7], KEYS[8], KEYS[9]
local SEARCH_TERMS = PREFIX .. 'guild-search'
local DEFAULT_MAX_MEMBERS = 100

local RANK = { member = 1, officer = 2, leader = 3 }
-- The lowest role that may do each thing. One who acts on a member must also outrank them.
local PERMISSIONS = {
  disband = 'leader',
  promote = 'leader',
  transfer = 'leader',
  access = 'leader',
  kick = 'officer',
  notice = 'officer',
  approve = 'officer',
}

local function rank_of(guild, uid)
  if guild.leader == uid then return RANK.leader end
  if call('ZSCORE', OFFICERS, uid) then return RANK.officer end
  return call('ZSCORE', MEMBERS, uid) and RANK.member
end

-- Returns the guild if the player may do this (to the target, if there is one), or nil and the reason.
local function authorize(id, uid, action, target)
  local guild = record(GUILDS, id)
  if not guild then return nil, 'guild_not_found' end
  local rank = rank_of(guild, uid)
  if not rank then return nil, 'not_member' end
  if rank < RANK[PERMISSIONS[action]] then return nil, 'permission_denied' end
  if target and (rank_of(guild, target) or rank) >= rank then return nil, 'target_invalid' end
  return guild
end

local function is_full(guild)
  return call('ZCARD', MEMBERS) >= guild.max_members
end

local function set_guild(uid, id)
  local player = player_of(uid)
  if player.guild then forfeit(player, 'guild/' .. player.guild) end
  player.guild = id
  save_and_regroup(uid, player)
end

local function admit(id, guild, uid)
  guild.joins = guild.joins + 1
  call('HSET', GUILDS, id, pack(guild))
  call('ZADD', MEMBERS, guild.joins, uid)
  call('ZREM', APPLICATIONS, uid)
  call('ZREM', BARRED, uid)
  set_guild(uid, id)
end

-- Each ending of the folded name, with the id after a tab. Any part of the name starts one of them.
local function search_terms(id, folded)
  local terms = {}
  for start in string.gmatch(folded, '()[^ \128-\191]') do
    terms[#terms + 1] = string.sub(folded, start) .. '\t' .. id
  end
  return terms
end

local function found(id, uid, name, folded, max_members, open)
  for _, term in ipairs(search_terms(id, folded)) do call('ZADD', SEARCH_TERMS, '0', term) end
  local guild = { leader = uid, name = name, folded = folded, notice = '', open = open, joins = 0 }
  guild.max_members = max_members or DEFAULT_MAX_MEMBERS
  admit(id, guild, uid)
end

local function summary_of(id, guild)
  local member_count = call('ZCARD', PREFIX .. 'guild-members:' .. id)
  return { id, guild.name, guild.leader, member_count, guild.max_members, guild.open }
end

local function expel(uid)
  call('ZREM', MEMBERS, uid)
  call('ZREM', OFFICERS, uid)
  set_guild(uid, nil)
end

local function delete_guild(id, guild)
  call('HDEL', GUILDS, id)
  call('ZREM', SEARCH_TERMS, unpack(search_terms(id, guild.folded)))
  call('UNLINK', MEMBERS, OFFICERS, APPLICATIONS, BARRED, history_key('guild/' .. id))
end

-- `fields` is JSON that goes between the guild id and the sender. Ids hold nothing that JSON would escape.
local function guild_push(kind, id, from, fields)
  local head = string.format('guild:notify\n{"type":"%s","guildId":"%s",', kind, id)
  return head .. (fields or '') .. '"fromUid":"' .. from .. '"}'
end
