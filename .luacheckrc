-- Scripts are joined from several files, so what an include declares is a global to the file that uses it.
std = 'lua51'
max_line_length = 120
read_globals = {
  'redis', 'cmsgpack', 'cjson', 'struct', 'KEYS', 'ARGV', 'call', 'pack', 'run', 'digits', 'now_ms', 'now_micros', 'record',
  'post', 'tell', 'preview', 'finally', 'OWN_KEYS',
}

files['services/storage/lua/turns.lua'].globals = { 'KEYS', 'ARGV', 'finally' }

files['services/auction-ledger'].read_globals = {
  'op_record', 'JOURNAL', 'BALANCES', 'HEADS', 'FROZEN', 'BAG_OWNERS', 'MAX_AMOUNT', 'key_of', 'write', 'queue', 'note',
  'involve', 'held', 'move', 'first_frozen', 'commit', 'count_supply', 'PARCELS', 'ship', 'burn_parcel', 'open_parcel',
  'LISTINGS', 'LISTING_INDEX', 'PAUSED', 'rules', 'arguments', 'now', 'notices', 'share', 'save_listing', 'unindex',
  'notify', 'mail', 'lot_of', 'release_bid', 'refund_bid', 'charge', 'remove_listing', 'return_lot', 'complete_sale',
  'confiscate', 'buy_out', 'barred', 'offered_to', 'mirror', 'read_ahead', 'set_field', 'save_mirrors', 'balances',
  'heads', 'freezes',
}
files['services/mail'].read_globals = {
  'MAILS', 'ORDER', 'UNREAD', 'UNCLAIMED', 'EXPIRY', 'AUTHORS', 'authorship', 'mark_claimed', 'remove',
}
files['services/ops'].read_globals = {
  'JOB', 'ITEMS', 'DUE', 'EVENTS', 'ACTIVE', 'ENDED', 'ACTIONS', 'FILES', 'DOWNLOADS', 'PLAN', 'STATES', 'PLANNING', 'now',
  'log', 'put_item', 'holds', 'count', 'save_job', 'cancel',
}
files['services/ops'].globals = { 'job' }
files['services/quest'].read_globals = { 'stored_state' }
files['services/leaderboard'].read_globals = {
  'SEASONS', 'key_of', 'season_at', 'numbered', 'member_of', 'uid_of', 'take_off', 'start_season', 'running_season',
}
files['services/social'].read_globals = {
  'LOCATION_MS', 'TEAM_MS', 'INVITE_MS', 'PLAYERS', 'TEAMS', 'TEAM_EXPIRY', 'player_of', 'save_player', 'place_of',
  'socket_for', 'tell_edge', 'push_to', 'push_to_group', 'push_to_team', 'announce', 'save_and_regroup',
  'advance_session', 'close_socket', 'settle_in',
  'MAX_MEMBERS', 'save_team', 'set_team', 'announce_team', 'delete_team', 'team_push', 'disband', 'invite_problem',
  'GUILDS', 'MEMBERS', 'OFFICERS', 'APPLICATIONS', 'BARRED', 'authorize', 'is_full', 'set_guild', 'admit', 'found',
  'expel', 'delete_guild', 'guild_push',
  'PREFIX', 'has_blocked', 'save_card', 'roll_of', 'page', 'find_follower', 'SEARCH_TERMS', 'rank_of', 'summary_of',
  'WORLD_CHAT_RATE', 'WORLD_CHAT_BURST', 'HISTORY_MESSAGES', 'HISTORY_MS', 'ID_START', 'ID_END', 'group_of', 'history_key',
  'channel_group', 'forfeit', 'leave_place', 'mute_of',
  'now', 'players', 'last_id', 'send_private', 'send_to_group',
  'both_sides', 'MAX_FRIENDS', 'MAX_REQUESTS', 'remove_request', 'notify_friend',
}

-- Includes declare what they do not use themselves.
for _, include in ipairs({
  'prelude', 'once', 'books', 'parcel', 'listing', 'players', 'groups', 'sessions', 'roll', 'shared', 'supply',
  'mailbox', 'progress', 'board', 'job', 'turns', 'mirror', 'sending',
}) do
  files['**/' .. include .. '.lua'].ignore = { '211', '231' }
end
