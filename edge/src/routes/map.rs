use nythros_proto::session::{EnterMapRequest, JoinMapRequest, session_service_client::SessionServiceClient};

use super::{Answer, after_pushes};
use crate::{
    connection::Connection,
    frame::{Fields, Frame},
    login::assignment,
};

pub async fn enter(connection: &Connection, fields: &Fields) -> Answer {
    let request = EnterMapRequest {
        uid: connection.uid.clone(),
        map_id: fields.text("mapId")?,
        session: Some(connection.session),
    };
    let entered =
        SessionServiceClient::new(connection.edge.social.clone()).enter_map(request).await?.into_inner();
    Ok(Some(Frame::new("map:entered").with("token", entered.token).with("map", entered.map.map(assignment))))
}

pub async fn join(connection: &Connection, fields: &Fields) -> Answer {
    let (map_id, channel_id) = (fields.text("mapId")?, fields.text("channelId")?);
    let reply =
        Frame::new("map:joined").with("mapId", map_id.as_str()).with("channelId", channel_id.as_str());
    let request = JoinMapRequest {
        uid: connection.uid.clone(),
        map_id,
        channel_id,
        x: fields.number("x"),
        y: fields.number("y"),
    };
    SessionServiceClient::new(connection.edge.social.clone()).join_map(request).await?;
    after_pushes(connection, reply).await
}
