use nythros_proto::guild::{guild_service_client::GuildServiceClient, *};

use super::{Answer, actions, after_pushes};
use crate::{
    connection::Connection,
    frame::{Fields, Frame},
};

actions!(
    Create = "create",
    Disband = "disband",
    Kick = "kick",
    Promote = "promote",
    Notice = "notice",
    Apply = "apply",
    Approve = "approve",
    Join = "join",
    Leave = "leave",
    Transfer = "transfer",
    Access = "access"
);

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut guilds, uid) = (GuildServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let guild_id = fields.text("guildId")?;
    let reply = match action {
        Action::Join => Frame::new("guild:joined"),
        Action::Leave => Frame::new("guild:left"),
        _ => Frame::new("guild:ok").with("action", action.name()),
    };
    let mut reply = reply.with("guildId", guild_id.as_str());
    let target = || fields.text("targetUid");
    match action {
        Action::Create => {
            let (name, max_members) = (fields.text_or_empty("name")?, fields.optional_int("maxMembers")?);
            guilds.create(CreateRequest { uid, guild_id, name, max_members }).await.map(drop)
        }
        Action::Disband => guilds.disband(DisbandRequest { uid, guild_id }).await.map(drop),
        Action::Kick => guilds.kick(KickRequest { uid, guild_id, target_uid: target()? }).await.map(drop),
        Action::Promote => {
            let role = fields.text("role")?;
            reply = reply.with("role", role.as_str());
            guilds.promote(PromoteRequest { uid, guild_id, target_uid: target()?, role }).await.map(drop)
        }
        Action::Notice => guilds
            .set_notice(SetNoticeRequest { uid, guild_id, notice: fields.text("notice")? })
            .await
            .map(drop),
        Action::Apply => guilds.apply(ApplyRequest { uid, guild_id }).await.map(drop),
        Action::Approve => guilds
            .approve(ApproveRequest { uid, guild_id, target_uid: target()?, accept: fields.flag("accept")? })
            .await
            .map(drop),
        Action::Transfer => {
            guilds.transfer(TransferRequest { uid, guild_id, target_uid: target()? }).await.map(drop)
        }
        Action::Access => {
            guilds.set_open(SetOpenRequest { uid, guild_id, open: fields.flag("open")? }).await.map(drop)
        }
        Action::Join => guilds.join(JoinRequest { uid, guild_id }).await.map(drop),
        Action::Leave => guilds.leave(LeaveRequest { uid, guild_id }).await.map(drop),
    }?;
    after_pushes(connection, reply).await
}
