use nythros_proto::guild::{guild_service_client::GuildServiceClient, *};

use super::{Answer, actions, paging, with_roll};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(Info = "info", Search = "search", Applications = "applications");

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut guilds, uid) = (GuildServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let ((cursor, limit), mut reply) =
        (paging(fields)?, Frame::new("guild:ok").with("action", action.name()));
    Ok(Some(match action {
        Action::Info => {
            let guild_id = fields.text_or_empty("guildId")?;
            let read = guilds.describe(DescribeRequest { uid, guild_id, cursor, limit }).await?.into_inner();
            reply.payload.0.extend(summary(read.guild.unwrap_or_default()).0);
            with_roll(reply.with("notice", read.notice), read.members, true)
                .with("roles", Value::list(read.roles))
        }
        Action::Search => {
            let found = guilds
                .search(SearchRequest { query: fields.text("query")?, cursor, limit })
                .await?
                .into_inner();
            reply
                .with("guilds", Value::list(found.guilds.into_iter().map(summary)))
                .with_filled("nextCursor", found.next_cursor)
        }
        Action::Applications => {
            let guild_id = fields.text("guildId")?;
            reply = reply.with("guildId", guild_id.as_str());
            let listed =
                guilds.list_applications(ListApplicationsRequest { uid, guild_id, cursor, limit }).await?;
            with_roll(reply, listed.into_inner().players, true)
        }
    }))
}

fn summary(Summary { guild_id, name, leader_uid, member_count, max_members, open }: Summary) -> Fields {
    let fields = Fields::default().with("guildId", guild_id).with("name", name).with("leaderUid", leader_uid);
    fields.with("memberCount", member_count).with("maxMembers", max_members).with("open", open)
}
