//! The `auth` frame.

use nythros_proto::session::{
    Assignment, LoginRequest, TokenLoginRequest, TokenLoginResponse,
    session_service_client::SessionServiceClient,
};
use nythros_types::{Refusal, refusal::INVALID_ARGUMENT};
use tonic::Code;

use crate::{
    Role,
    codec::vocabulary::MANIFEST_VERSION,
    connection::Connection,
    failure,
    frame::{Fields, Frame, Value},
    observed::Observed,
    socket::Close,
};

/// Logs the connection in, or says why not and asks for it to be closed.
pub async fn serve(connection: &mut Connection, request: Frame) -> Result<(), Close> {
    let role = connection.edge.config.service;
    let version = request.payload.optional_int("version").ok().flatten();
    let observed = Observed::start("auth");
    let logging_in = async {
        type Wording = fn(Refusal) -> Frame;
        match (role, request.payload.filled_text("token")) {
            (Role::Map, token) => {
                (enter_world(connection, token.unwrap_or_default(), version).await, map_failure as Wording)
            }
            (Role::Chat | Role::Team, Ok(token)) => {
                (by_token(connection, token).await, token_failure as Wording)
            }
            _ => (by_credential(connection, &request.payload, version).await, coded_failure as Wording),
        }
    };
    let (outcome, wording) = observed.span.over(std::pin::pin!(logging_in)).await;
    observed.finish(outcome.as_ref().err().map(|refusal| refusal.reason.clone()));
    match outcome.map_err(wording) {
        Ok(auth_ok) => {
            connection.socket.welcome(connection.edge.codec.encode(&auth_ok.answering(request.request_id)));
            Ok(())
        }
        Err(failure) => {
            connection.send(&failure.answering(request.request_id));
            Err(Close::AUTH_FAILED)
        }
    }
}

async fn by_credential(
    connection: &mut Connection,
    payload: &Fields,
    version: Option<i64>,
) -> Result<Frame, Refusal> {
    let edge = connection.edge.clone();
    let resume_token = payload.optional_text("resumeToken")?;
    connection.showed_credential = resume_token.is_none();
    let _turn = match resume_token {
        Some(_) => edge.admission.token_turn().await?,
        None => edge.admission.password_turn(connection.address)?,
    };
    let request = LoginRequest {
        username: payload.lenient_text("username").unwrap_or_default(),
        password: payload.lenient_text("password").unwrap_or_default(),
        map_id: payload.lenient_text("mapId"),
        version,
        address: connection.address.to_string(),
        sign_up: payload.switch("signUp")?,
        device_secret: payload.optional_text("deviceSecret")?,
        jwt: payload.optional_text("jwt")?,
        provider: payload.optional_text("provider")?,
        credential: payload.text_or_empty("credential")?,
        resume_token,
    };
    let login = SessionServiceClient::new(connection.edge.social.clone()).login(request).await?.into_inner();
    register(connection, &login.uid, login.session).await?;

    let team = login.team.map(|team| {
        Fields::default()
            .with("teamId", team.team_id)
            .with("leaderUid", team.leader_uid)
            .with("members", Value::list(team.members))
    });
    let guild = login.guild.map(|guild| {
        Fields::default().with("guildId", guild.guild_id).with("members", Value::list(guild.members))
    });
    let endpoints = [("chat", login.chat_address), ("team", login.team_address)]
        .into_iter()
        .filter(|(_, address)| !address.is_empty())
        .fold(Fields::default(), |endpoints, (role, address)| {
            endpoints.with(role, Fields::default().with("wsAddress", address))
        });
    let auth_ok = Frame::new("auth_ok")
        .with("uid", login.uid)
        .with("token", login.token)
        .with("map", login.map.map(assignment));
    Ok(with_versions(auth_ok.with("team", team).with("guild", guild), version)
        .with_some("endpoints", Some(endpoints).filter(|fields| !fields.0.is_empty()))
        .with("resumeToken", login.resume_token)
        .with_filled("name", login.name))
}

async fn by_token(connection: &mut Connection, token: String) -> Result<Frame, Refusal> {
    Ok(Frame::new("auth_ok").with("uid", spend(connection, token, None).await?.uid))
}

/// Spends the token's scope for this edge, and registers the socket.
async fn spend(
    connection: &mut Connection,
    token: String,
    version: Option<i64>,
) -> Result<TokenLoginResponse, Refusal> {
    let edge = connection.edge.clone();
    let _turn = edge.admission.token_turn().await?;
    let request = TokenLoginRequest { token, scope: edge.config.service.name().to_owned(), version };
    let login = SessionServiceClient::new(edge.social.clone()).token_login(request).await?.into_inner();
    register(connection, &login.uid, login.session).await?;
    Ok(login)
}

async fn enter_world(
    connection: &mut Connection,
    token: String,
    version: Option<i64>,
) -> Result<Frame, Refusal> {
    let login = spend(connection, token, version).await?;
    let seat = connection
        .edge
        .worlds
        .seat(&login.world_address, connection.socket.clone())
        .map_err(Refusal::midway)?;
    let entity_id = connection
        .world
        .insert(seat)
        .enter(login.uid.clone(), login.session, login.map.unwrap_or_default())
        .await
        .map_err(Refusal::midway)?;
    Ok(with_versions(Frame::new("auth_ok").with("uid", login.uid).with("id", entity_id), version))
}

async fn register(connection: &mut Connection, uid: &str, session: u64) -> Result<(), Refusal> {
    (connection.uid, connection.session) = (uid.to_owned(), session);
    connection.edge.link.register(connection.socket.clone(), uid, session).await.map_err(Refusal::midway)
}

pub fn assignment(Assignment { map_id, channel_id, ws_address }: Assignment) -> Fields {
    let ws_address = Some(ws_address).filter(|address| !address.is_empty());
    Fields::default().with("wsAddress", ws_address).with("mapId", map_id).with("channelId", channel_id)
}

fn with_versions(auth_ok: Frame, version: Option<i64>) -> Frame {
    auth_ok.with("version", version.unwrap_or(0)).with("manifestVersion", *MANIFEST_VERSION)
}

fn coded_failure(refusal: Refusal) -> Frame {
    failure::refused("auth_failed", refusal)
}

fn token_failure(refusal: Refusal) -> Frame {
    if refusal.is_verdict() && refusal.code == Code::PermissionDenied {
        forbidden(refusal)
    } else {
        coded_failure(refusal)
    }
}

fn map_failure(refusal: Refusal) -> Frame {
    if refusal.is_verdict() && refusal.reason != INVALID_ARGUMENT {
        return forbidden(refusal);
    }
    let (code, message) = failure::code_and_message(&refusal);
    failure::error(code, message)
}

fn forbidden(refusal: Refusal) -> Frame {
    Frame::new("auth_failed").with("code", 403).with("reason", refusal.reason)
}
