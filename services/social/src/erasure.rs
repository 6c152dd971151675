//! Removing a player, a bounded part at a time. Each part can be done again.

use futures_util::{StreamExt, TryStreamExt, stream};
use nythros_types::{GuildId, PlayerId, Refusal, TeamId};
use serde::Deserialize;

use crate::Social;

/// A history can take Redis milliseconds, so players' requests get their turn in between.
const KEYS_AT_ONCE: usize = 16;

#[derive(Default, Deserialize)]
struct Memberships {
    team: Option<TeamId>,
    guild: Option<GuildId>,
}

impl Social {
    /// Gives the next cursor, or an empty string at the end.
    pub async fn erase_some(&self, uid: &PlayerId, cursor: &str) -> Result<String, Refusal> {
        if cursor.is_empty() {
            self.erase_own(uid).await?;
        }
        // Nothing lists where a player has spoken or applied: that would cost every message a write.
        let (keys, next_cursor) = self.graph.shard.scan_keys(cursor).await?;
        let erasing = stream::iter(keys).map(|key| self.erase_from(key, uid));
        erasing.buffer_unordered(KEYS_AT_ONCE).try_collect::<()>().await?;
        Ok(next_cursor)
    }

    async fn erase_own(&self, uid: &PlayerId) -> Result<(), Refusal> {
        let (graph, shard) = (&self.graph, &self.graph.shard);
        self.end_session(uid, "kicked").await?;
        let Memberships { team, guild } = shard.record(&shard.key("players"), uid).await?.unwrap_or_default();
        if let Some(team) = team {
            graph.run::<()>(&graph.scripts.team_leave, &[], &(uid, team)).await?;
        }
        if let Some(guild) = guild {
            self.on_guild::<()>(&graph.scripts.guild_leave, &guild, &(uid, &guild)).await?;
        }
        graph.run(&graph.scripts.erase, &["names", "name-forms"].map(|name| shard.key(name)), &(uid,)).await
    }

    async fn erase_from(&self, key: String, uid: &PlayerId) -> Result<(), Refusal> {
        let shard = &self.graph.shard;
        let command = match key[shard.key("").len()..].split(':').next() {
            Some("chat") => return self.graph.run(&self.graph.scripts.erase_messages, &[key], &(uid,)).await,
            Some("guild-applications" | "guild-barred") => "ZREM",
            Some("unread") => "HDEL",
            _ => return Ok(()),
        };
        shard.query(redis::cmd(command).arg(key).arg(uid.as_str())).await
    }
}
