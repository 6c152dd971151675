-- A guild is { leader, name, notice, max_members, open, joins }. Members and officers are scored by the
-- number of their joining. KEYS after the common four: guilds, then this guild's members, officers,
-- applications, and the kicked who may not walk back in.
local GUILDS, MEMBERS, OFFICERS, APPLICATIONS, BARRED = KEYS[5], KEYS[6], KEYS[7], KEYS[8], KEYS[9]
local DEFAULT_MAX_MEMBERS = 100

local RANK = { member = 1, officer = 2, leader = 3 }
-- The lowest role that may do each thing. One who acts on a member must also outrank them.
local PERMISSIONS = {
  disband = 'leader',
  promote = 'leader',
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

local function found(id, uid, name, max_members, open)
  max_members = max_members or DEFAULT_MAX_MEMBERS
  admit(id, { leader = uid, name = name, notice = '', max_members = max_members, open = open, joins = 0 }, uid)
end

local function expel(uid)
  call('ZREM', MEMBERS, uid)
  call('ZREM', OFFICERS, uid)
  set_guild(uid, nil)
end

local function delete_guild(id)
  call('HDEL', GUILDS, id)
  call('UNLINK', MEMBERS, OFFICERS, APPLICATIONS, BARRED)
end

-- `fields` is JSON that goes between the guild id and the sender. Ids hold nothing that JSON would escape.
local function guild_push(kind, id, from, fields)
  local head = string.format('guild:notify\n{"type":"%s","guildId":"%s",', kind, id)
  return head .. (fields or '') .. '"fromUid":"' .. from .. '"}'
end
