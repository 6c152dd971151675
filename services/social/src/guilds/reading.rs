//! What players read of guilds.

use nythros_proto::guild::*;
use nythros_types::{GuildId, PlayerId, Refusal, check_length, page_size};
use serde::Deserialize;

use super::{NAME, search_form};
use crate::{
    Social,
    error::SocialError,
    roll::{Order, Roll, players_per_page},
};

const DEFAULT_PAGE_GUILDS: u32 = 20;
const MAX_PAGE_GUILDS: u32 = 100;

/// As `summary_of` lists them.
#[derive(Deserialize)]
struct Facts(String, String, String, u32, u32, bool);

impl From<Facts> for Summary {
    fn from(Facts(guild_id, name, leader_uid, member_count, max_members, open): Facts) -> Self {
        Self { guild_id, name, leader_uid, member_count, max_members, open }
    }
}

impl Social {
    pub(super) async fn describe_guild(&self, request: DescribeRequest) -> Result<DescribeResponse, Refusal> {
        #[derive(Deserialize)]
        struct Player {
            guild: Option<GuildId>,
        }
        let DescribeRequest { uid, guild_id, cursor, limit } = request;
        let (uid, shard) = (PlayerId::parse("uid", uid)?, &self.graph.shard);
        Order::ByArrival.check_cursor(&cursor)?;
        let id = if guild_id.is_empty() {
            let player: Option<Player> = shard.record(&shard.key("players"), &uid).await?;
            player.and_then(|player| player.guild).ok_or(SocialError::GuildNotFound)?
        } else {
            GuildId::parse("guild_id", guild_id)?
        };
        let arguments = (uid, &id, cursor, players_per_page(limit)?);
        let (facts, notice, members, roles): (Facts, _, Roll, _) =
            self.on_guild(&self.graph.scripts.guild_describe, &id, &arguments).await?;
        Ok(DescribeResponse { guild: Some(facts.into()), notice, members: Some(members.into()), roles })
    }

    pub(super) async fn applicants(&self, request: ListApplicationsRequest) -> Result<Roll, Refusal> {
        let ListApplicationsRequest { uid, guild_id, cursor, limit } = request;
        let (uid, id) = (PlayerId::parse("uid", uid)?, GuildId::parse("guild_id", guild_id)?);
        Order::ByArrival.check_cursor(&cursor)?;
        self.on_guild(
            &self.graph.scripts.guild_applications,
            &id,
            &(uid, &id, cursor, players_per_page(limit)?),
        )
        .await
    }

    pub(super) async fn find_guilds(
        &self,
        SearchRequest { query, cursor, limit }: SearchRequest,
    ) -> Result<SearchResponse, Refusal> {
        check_length("query", &query, NAME.max_chars)?;
        let text = search_form(&query).ok_or(Refusal::invalid("query must not be empty"))?;
        if !cursor.is_empty() && (!cursor.starts_with(&text) || cursor.len() > 1_024) {
            return Err(Refusal::bad_cursor());
        }
        let arguments = (text, cursor, page_size(limit, DEFAULT_PAGE_GUILDS, MAX_PAGE_GUILDS)?);
        let (found, next_cursor): (Vec<Facts>, _) = self
            .graph
            .run(&self.graph.scripts.guild_search, &[self.graph.shard.key("guilds")], &arguments)
            .await?;
        Ok(SearchResponse { guilds: found.into_iter().map(Into::into).collect(), next_cursor })
    }
}
