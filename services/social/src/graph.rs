//! The social shard: its keys and its scripts.
//!
//! | Key | Holds |
//! |---|---|
//! | `players` | uid → session, sockets, place, team and guild; see `lua/players.lua` |
//! | `cards`; `names`, `name-forms` | uid → online and display name; a name's unique forms ↔ uid |
//! | `online` | how many players have a socket |
//! | `links`, `link:<id>` | each edge stream's lease, and its socket ids → uids |
//! | `channels:<map>` | channel id → owner, lease, addresses, load and status |
//! | `teams`, `team-expiry`, `team-counter` | team id → members and invites; when each lapses |
//! | `guilds` | guild id → leader, name, notice and rules |
//! | `guild-<members, officers, applications, barred>:<id>` | uids, in order of arrival |
//! | `guild-search` | each ending of each guild's folded name |
//! | `friends:<uid>`, `friend-requests-<in, out>:<uid>`, `blocks:<uid>` | uids |
//! | `chat:<group>`, `chat-id` | a history, see `lua/chat/shared.lua`; the last message id |
//! | `unread:<uid>`, `kept:<uid>` | sender → messages kept while the player was offline, and the room that they take |
//! | `world-chat:<uid>` | when the player's allowance of world chat is whole again |
//! | `mails-sent:<uid>` | how many mails the player has sent in this minute |
//! | `feed` | the stream for game servers |

use nythros_storage::{Script, Shard};
use nythros_types::Refusal;
use serde::{Serialize, de::DeserializeOwned};

use crate::{chat::ChatConfig, error::SocialError};

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Lifetimes {
    /// Seconds for which a location and an offline mark outlast the player's last socket
    #[arg(long, env = "NYTHROS_LOCATION_SECONDS", default_value_t = 300)]
    location_seconds: u32,
    /// Seconds for which a team outlasts its last online member
    #[arg(long, env = "NYTHROS_TEAM_SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    team_seconds: u32,
    /// Seconds for which a team invite can be accepted
    #[arg(long, env = "NYTHROS_INVITE_SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    invite_seconds: u32,
}

/// Declares the scripts as `name: writing|reading [includes] "file"`, and perhaps `joint <own keys>`. All start with
/// `lua/players.lua`.
macro_rules! scripts {
    ($($name:ident: $access:ident [$($include:literal),*] $file:literal $(joint $own_keys:literal)?,)*) => {
        pub struct Scripts { $(pub $name: Script,)* }

        impl Scripts {
            fn new(constants: &str) -> Self {
                Self { $($name: Script::$access(
                    &[constants, lua!("players"), $(lua!($include)),*],
                    lua!($file),
                    SocialError::decode,
                )$(.joint($own_keys))?,)* }
            }
        }
    };
}

macro_rules! lua {
    ($file:literal) => {
        include_str!(concat!("../lua/", $file, ".lua"))
    };
}

scripts! {
    login: writing ["groups", "sessions"] "session/login",
    kick: writing ["groups", "sessions"] "session/kick",
    assign: writing ["groups", "sessions"] "session/assign",
    join_map: writing ["groups", "sessions"] "session/join_map",
    clear_location: writing ["groups"] "session/clear_location",
    hints: reading [] "session/hints",
    presence: reading [] "session/presence",
    heartbeat: writing [] "channel/heartbeat",
    set_status: writing [] "channel/set_status",
    live_channels: reading [] "channel/list",
    update_link: writing ["groups", "sessions"] "link/update",
    drop_link: writing ["groups", "sessions"] "link/drop",
    sweep: writing ["team/shared"] "sweep",
    chat: writing ["chat/shared", "chat/sending"] "chat/send" joint 0,
    history: reading ["chat/shared"] "chat/history",
    list: reading ["roll"] "list" joint 1,
    set_name: writing ["groups"] "profile/set_name",
    confirm: writing ["groups"] "profile/confirm",
    erase: writing ["groups"] "profile/erase",
    erase_messages: writing [] "chat/erase",
    mute: writing [] "profile/mute",
    push: writing [] "push" joint 0,
    notify: writing [] "notify",
    admit_mail: writing ["chat/shared"] "admit_mail",
    publish_equipment: writing [] "publish_equipment",
    team_invite: writing ["team/shared"] "team/invite",
    team_accept: writing ["team/shared"] "team/accept",
    team_reject: writing ["team/shared"] "team/reject",
    team_leave: writing ["team/shared"] "team/leave",
    team_disband: writing ["team/shared"] "team/disband",
    team_kick: writing ["team/shared"] "team/kick",
    team_transfer: writing ["team/shared"] "team/transfer",
    team_get: reading ["roll"] "team/get",
    guild_create: writing ["groups", "guild/shared"] "guild/create",
    guild_disband: writing ["groups", "guild/shared"] "guild/disband",
    guild_kick: writing ["groups", "guild/shared"] "guild/kick",
    guild_promote: writing ["groups", "guild/shared"] "guild/promote",
    guild_notice: writing ["groups", "chat/shared", "guild/shared"] "guild/notice",
    guild_apply: writing ["groups", "guild/shared"] "guild/apply",
    guild_approve: writing ["groups", "guild/shared"] "guild/approve",
    guild_join: writing ["groups", "guild/shared"] "guild/join",
    guild_leave: writing ["groups", "guild/shared"] "guild/leave",
    guild_get: reading ["groups", "guild/shared"] "guild/get",
    guild_transfer: writing ["groups", "guild/shared"] "guild/transfer",
    guild_set_open: writing ["groups", "guild/shared"] "guild/set_open",
    guild_describe: reading ["groups", "roll", "guild/shared"] "guild/describe",
    guild_applications: reading ["groups", "roll", "guild/shared"] "guild/applications",
    guild_search: reading ["groups", "guild/shared"] "guild/search",
    friend_withdraw: writing ["friend/shared"] "friend/withdraw",
    block: writing ["groups", "friend/shared"] "friend/block",
    unblock: writing ["groups"] "friend/unblock",
    friend_apply: writing ["friend/shared"] "friend/apply" joint 6,
    friend_accept: writing ["friend/shared"] "friend/accept" joint 6,
    friend_reject: writing ["friend/shared"] "friend/reject",
    friend_remove: writing ["friend/shared"] "friend/remove",
}

pub struct Graph {
    pub shard: Shard,
    pub scripts: Scripts,
    common_keys: [String; 4],
}

impl Graph {
    pub fn new(
        shard: Shard,
        Lifetimes { location_seconds, team_seconds, invite_seconds }: Lifetimes,
        ChatConfig { world_chat_rate, world_chat_burst, history_messages, history_seconds }: ChatConfig,
    ) -> Self {
        let constants = format!(
            "local LOCATION_MS, TEAM_MS, INVITE_MS = {location_seconds}e3, {team_seconds}e3, {invite_seconds}e3\n\
             local WORLD_CHAT_RATE, WORLD_CHAT_BURST = {world_chat_rate}, {world_chat_burst}\n\
             local HISTORY_MESSAGES, HISTORY_MS = {history_messages}, {history_seconds}e3\n"
        );
        let common_keys = ["players", "teams", "team-expiry", "feed"].map(|name| shard.key(name));
        Self { shard, scripts: Scripts::new(&constants), common_keys }
    }

    /// Runs a script with the four keys that `lua/players.lua` names, then its own.
    pub async fn run<T: DeserializeOwned>(
        &self,
        script: &Script,
        own_keys: &[String],
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        let keys: Vec<&str> = self.common_keys.iter().chain(own_keys).map(String::as_str).collect();
        self.shard.call(script, &keys, arguments).await
    }
}
