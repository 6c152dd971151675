//! The requests of a logged-in client. A route reads its fields, makes one call as the connection's own
//! uid, and words the answer.

mod account;
mod auction;
mod chat;
mod economy;
mod friend;
mod guild;
mod guild_reading;
mod leaderboard;
pub mod mail;
mod map;
mod quest;
mod team;
mod world;

use nythros_proto::{goods::Stack, profile::Roll};
use nythros_types::{PlayerId, Refusal, random_hex};
use tonic::Code;

use crate::{
    Role,
    connection::Connection,
    failure::{self, Style},
    frame::{Fields, Frame, Value},
    observed::Observed,
    socket::Close,
};

/// The reply, which gets the request's id, or none.
type Answer = Result<Option<Frame>, Refusal>;

pub async fn serve(connection: &mut Connection, request: Frame) {
    let (kind, role) = (request.kind.as_ref(), connection.edge.config.service);
    let observed = Observed::start(kind);
    // Pinned where it is made, since it is large to move.
    let routed = observed
        .span
        .over(std::pin::pin!(async {
            match role {
                Role::Map => on_map_line(connection, &request).await,
                _ => on_json_line(connection, kind, &request.payload).await,
            }
        }))
        .await;
    observed.finish(routed.as_ref().map_or(Some("unknown_type".into()), |(_, answer)| {
        answer.as_ref().err().map(|refusal| refusal.reason.clone())
    }));
    match routed {
        None => connection.send(&failure::unknown_type(request)),
        Some((_, Ok(None))) => {}
        Some((_, Ok(Some(reply)))) => connection.send(&reply.answering(request.request_id)),
        Some((style, Err(refusal))) => {
            connection.send(&style.frame(kind, refusal).answering(request.request_id))
        }
    }
}

async fn on_json_line(connection: &mut Connection, kind: &str, fields: &Fields) -> Option<(Style, Answer)> {
    let (error_type, answer) = match kind.split_once(':').unwrap_or_default() {
        ("chat", action) => {
            ("chat:error", chat::serve(connection, chat::Action::named(action)?, fields).await)
        }
        ("account", action) => {
            ("account:error", account::serve(connection, account::Action::named(action)?, fields).await)
        }
        ("map", "enter") => ("map:error", map::enter(connection, fields).await),
        ("map", "join") => ("map:error", map::join(connection, fields).await),
        ("team", action) => {
            ("team:error", team::serve(connection, team::Action::named(action)?, fields).await)
        }
        ("guild", action) => match guild_reading::Action::named(action) {
            Some(action) => ("guild:error", guild_reading::serve(connection, action, fields).await),
            None => ("guild:error", guild::serve(connection, guild::Action::named(action)?, fields).await),
        },
        ("friend", action) => {
            ("friend:error", friend::serve(connection, friend::Action::named(action)?, fields).await)
        }
        ("leaderboard", action) => {
            ("error", leaderboard::serve(connection, leaderboard::Action::named(action)?, fields).await)
        }
        _ => return on_either_line(connection, kind, fields).await,
    };
    Some((Style::Coded(error_type), answer))
}

async fn on_map_line(connection: &mut Connection, request: &Frame) -> Option<(Style, Answer)> {
    let (kind, fields, seat) = (request.kind.as_ref(), &request.payload, connection.world.as_mut()?);
    if let Some((style, action)) = world::action(kind, fields) {
        return Some((style, world::forward(seat, action, request.request_id.clone()).await));
    }
    // The rest go straight to their services, which must first have what the world is doing for this player.
    seat.catch_up().await;
    if kind == "logout" {
        connection.socket.close(Close::NORMAL);
        return Some((Style::Economy, Ok(None)));
    }
    on_either_line(connection, kind, fields).await
}

/// The map line can ask only for those that its vocabulary has.
async fn on_either_line(connection: &mut Connection, kind: &str, fields: &Fields) -> Option<(Style, Answer)> {
    let answer = match kind.split_once(':').unwrap_or(("", kind)) {
        _ if kind == "equip" => economy::equip(connection, fields).await,
        _ if kind == "unequip" => economy::unequip(connection, fields).await,
        ("economy", "deposit") if !connection.edge.config.allow_deposit => return None,
        ("economy", action) => economy::serve(connection, economy::Action::named(action)?, fields).await,
        ("auction", action) => auction::serve(connection, auction::Action::named(action)?, fields).await,
        ("mail", action) => mail::serve(connection, mail::Action::named(action)?, fields).await,
        ("quest", "list") => return Some((Style::Quest, quest::list(connection).await)),
        ("quest", "claim") => return Some((Style::Quest, quest::claim(connection, fields).await)),
        _ => return None,
    };
    Some((Style::Economy, answer))
}

/// Declares the requests of one family: `Variant = "the word after the colon"`.
macro_rules! actions {
    ($($variant:ident = $name:literal),*) => {
        #[derive(Clone, Copy)]
        pub enum Action { $($variant),* }

        // Not every family's reply names its action.
        #[allow(dead_code)]
        impl Action {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}
use actions;

/// Makes a call with an op key, and repeats it while its outcome is unknown.
macro_rules! settled {
    ($client:ident.$method:ident($request:ident)) => {
        nythros_serving::settle(|| async { $client.clone().$method($request.clone()).await }).await?
    };
}
use settled;

/// The type of each request on the JSON line.
pub fn json_line_types() -> impl Iterator<Item = String> {
    let families: [(&str, &[&str]); 12] = [
        ("auction", auction::Action::NAMES),
        ("economy", economy::Action::NAMES),
        ("mail", mail::Action::NAMES),
        ("quest", &["list", "claim"]),
        ("account", account::Action::NAMES),
        ("chat", chat::Action::NAMES),
        ("friend", friend::Action::NAMES),
        ("guild", guild::Action::NAMES),
        ("guild", guild_reading::Action::NAMES),
        ("team", team::Action::NAMES),
        ("map", &["enter", "join"]),
        ("leaderboard", leaderboard::Action::NAMES),
    ];
    families
        .into_iter()
        .flat_map(|(family, actions)| actions.iter().map(move |action| format!("{family}:{action}")))
        .chain(["equip", "unequip"].map(String::from))
}

/// The cursor and the limit of a request for a page. The service has the defaults and the bounds.
fn paging(fields: &Fields) -> Result<(String, u32), Refusal> {
    Ok((fields.text_or_empty("cursor")?, fields.count_or_zero("limit")?))
}

fn with_roll(reply: Frame, roll: Option<Roll>, shows_presence: bool) -> Frame {
    let Roll { uids, names, online, next_cursor } = roll.unwrap_or_default();
    let reply = reply.with("uids", Value::list(uids)).with("names", Value::list(names));
    reply
        .with_some("online", shows_presence.then(|| Value::list(online)))
        .with_filled("nextCursor", next_cursor)
}

/// The client's key, or else one for this frame. The edge retries only briefly, so that is a transient one.
fn op_key(fields: &Fields) -> Result<String, Refusal> {
    Ok(fields.optional_text("opKey")?.unwrap_or_else(|| format!("~{}", random_hex::<16>())))
}

fn done(op: &str) -> Frame {
    failure::result("economy:result", op, "ok", "done")
}

/// The protocol knows only items, so money goes by its currency's id.
fn item_id<'a>(item_id: &'a str, currency: &'a str) -> &'a str {
    if item_id.is_empty() { currency } else { item_id }
}

pub fn item_added(stack: &Stack) -> Frame {
    Frame::new("item:added")
        .with("itemId", item_id(&stack.item_id, &stack.currency))
        .with("count", stack.count)
}

fn stacks(stacks: &[Stack]) -> Value {
    Value::list(stacks.iter().map(|stack| item_added(stack).payload))
}

/// For a field in which 0 stands for none.
fn unless_zero(number: i64) -> Option<i64> {
    Some(number).filter(|number| *number != 0)
}

/// The target of a request that needs them online. Nobody is online under something that is no uid.
fn online_target(fields: &Fields) -> Result<String, Refusal> {
    let target = PlayerId::parse("targetUid", fields.filled_text("targetUid")?);
    target
        .map(Into::into)
        .map_err(|_| Refusal::new(Code::NotFound, "target_offline", "no player has this uid"))
}

/// Lets the pushes that a call caused arrive before its reply.
async fn after_pushes(connection: &Connection, reply: Frame) -> Answer {
    connection.edge.link.sync().await;
    Ok(Some(reply))
}
