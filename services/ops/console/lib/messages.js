// The parts of proto/nythros that the console reads, as types. Nothing here runs.

/**
 * @typedef {{ item_id: string, currency: string, count: number }} Stack
 * @typedef {{ id: string, name: string, category: string }} Article
 * @typedef {{ note: string, until_ms: number }} Sanction
 * @typedef {{ uids: string[], names: string[], online: boolean[], next_cursor: string }} Roll
 * @typedef {{ pending: number, succeeded: number, skipped: number, failed: number, unknown: number }} Counts
 * @typedef {{
 *   job_id: string, kind: string, state: string, plan_json: string, summary: string, fingerprint: string,
 *   author: string, created_at_ms: number, ended_at_ms: number, approver: string, approved_until_ms: number,
 *   cancelled_by: string, counts: Counts, listed: number, repeats: number, unknown_players: number,
 *   stacks: Stack[], linked_job_id: string, missing: Stack[], rows: number, file_bytes: number,
 *   file_expires_at_ms: number,
 * }} Job
 * @typedef {{ subject: string, detail: string, tries: number, stuck: boolean, op_key: string }} Item
 * @typedef {{ time_ms: number, operator: string, action: string, subject: string, detail: string }} Event
 * @typedef {{
 *   place: string, holder: string, item_id: string, currency: string, change: number, after: number,
 * }} Movement
 * @typedef {{
 *   time_ms: number, kind: string, caller: string, op_key: string, movements: Movement[], uid: string,
 *   reason: string,
 * }} JournalEntry
 * @typedef {{ caller: string, item_id: string, currency: string, minted: string, burned: string }} SupplyLine
 * @typedef {{ name: string, waiting: number, parked: number, oldest_parked: { cause: string }[] }} Outbox
 * @typedef {{
 *   auction_id: string, seller_uid: string, item_id: string, count: number, price: number, currency: string,
 *   ends_at_ms: number, bid: number, bidder_uid: string, min_bid: number,
 * }} Listing
 * @typedef {{ sold_at_ms: number, count: number, price: number, currency: string }} Sale
 * @typedef {{
 *   mail_id: string, from_uid: string, title: string, body: string, attachments: Stack[], claimed: boolean,
 *   has_attachments: boolean, sent_at_ms: number, read: boolean, from_player: boolean,
 * }} Mail
 * @typedef {{
 *   quest_id: string, name: string, count: number, required: number, completed: boolean, rewarded: boolean,
 *   locked: boolean, rewards: Stack[],
 * }} Quest
 * @typedef {{
 *   number: number, started_at_ms: number, ends_at_ms: number, closed: boolean, rewarded: boolean,
 * }} Season
 * @typedef {{
 *   online: boolean, sockets: string[], location?: { map_id: string, channel_id: string },
 *   offline_since_ms: number, guild_id: string,
 * }} Presence
 * @typedef {{ map_id: string, channel_id: string, players: number, capacity: number, status: string }} Channel
 * @typedef {{ next_cursor: string }} Page
 */

/**
 * What each method answers. One that is not listed answers nothing that the console reads.
 * @typedef {{
 *   "AccountService/GetAccount": { created_at_ms: number, providers: string[], login_names: string[] },
 *   "AuctionService/Browse": Page & { listings: Listing[], paused: boolean },
 *   "AuctionService/ListOwn": Page & { listings: Listing[] },
 *   "AuctionService/ListSales": { sales: Sale[] },
 *   "ChannelService/ListChannels": { channels: Channel[] },
 *   "FriendService/List": Roll,
 *   "GuildService/Describe": {
 *     guild: { guild_id: string, name: string, member_count: number, max_members: number },
 *     notice: string, members: Roll, roles: string[],
 *   },
 *   "InventoryService/GetCatalog": { currencies: Article[], items: Article[] },
 *   "JobService/GetJob": { job: Job },
 *   "JobService/ListEvents": Page & { events: Event[] },
 *   "JobService/ListItems": Page & { items: Item[] },
 *   "JobService/ListJobs": Page & { jobs: Job[] },
 *   "JobService/ReadList": { uids: string[] },
 *   "JobService/Submit": { job: Job },
 *   "LeaderboardService/ListBoards": Page & { board_ids: string[] },
 *   "LeaderboardService/ListOutboxes": { outboxes: Outbox[] },
 *   "LeaderboardService/ListSeasons": { seasons: Season[] },
 *   "LeaderboardService/Size": { size: number },
 *   "LeaderboardService/Top": { rows: { rank: number, uid: string, score: number }[] },
 *   "LedgerService/GetHoldings": {
 *     balances: Stack[], items: Stack[], frozen: boolean,
 *     equipment?: { weapon: string, armor: string, accessory: string },
 *   },
 *   "LedgerService/GetSupply": { lines: SupplyLine[] },
 *   "LedgerService/ListHistory": Page & { entries: JournalEntry[] },
 *   "LedgerService/ListOutboxes": { outboxes: Outbox[] },
 *   "MailService/List": Page & { mails: Mail[] },
 *   "ModerationService/GetSanctions": { ban?: Sanction, mute?: Sanction },
 *   "PresenceService/CountOnline": { players: number },
 *   "PresenceService/GetPresence": { players: Presence[] },
 *   "ProfileService/FindByName": { uid: string },
 *   "ProfileService/GetNames": { names: string[] },
 *   "QuestService/List": { quests: Quest[] },
 *   "QuestService/ListOutboxes": { outboxes: Outbox[] },
 *   "RecordService/GetArchive": {
 *     archived_to_ms: number, entries: number, files: number, waiting_since_ms: number,
 *   },
 *   "RecordService/ListActions": Page & { actions: Event[] },
 *   "RecordService/SearchJournal": Page & { entries: JournalEntry[], searched_to_ms: number },
 *   "TeamService/GetTeam": { players?: Roll },
 * }} Responses
 */

export {};
