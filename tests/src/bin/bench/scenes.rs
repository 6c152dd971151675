//! Every request that is not a headline, small and large.

mod economy;

use economy::*;
use nythros_tests::{Value, json};

use crate::{
    options::Options,
    stage::{Scene, Step},
};

const SMALL: usize = 10;

/// A call that only gRPC has. `name` is the package, the service without its suffix, and the method.
fn call(name: &str, fields: Value) -> Step {
    let [package, service, method] = name.split(' ').collect::<Vec<_>>()[..] else {
        panic!("bad step {name}")
    };
    Step { method: format!("{package}.v1.{service}Service/{method}").leak(), fields, ..Step::default() }
}

/// A request on the JSON line, and its call.
fn json_line(kind: &'static str, name: &str, fields: Value) -> Step {
    Step { frame: Some(("chat", kind)), ..call(name, fields) }
}

fn map_line(kind: &'static str, name: &str, fields: Value) -> Step {
    Step { frame: Some(("map", kind)), ..call(name, fields) }
}

impl Step {
    fn by_second(self) -> Self {
        Self { player: 1, ..self }
    }

    /// `kind` is the frame's type, and after a space the `type` in its payload, if it has one.
    fn pushes(self, player: usize, kind: &'static str) -> Self {
        Self { push: Some((player, kind)), ..self }
    }

    /// Tells it from another step of the same request.
    fn called(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    fn lists(self, length: usize) -> Self {
        Self { listed: Some(length), ..self }
    }

    fn times(self, repetitions: usize) -> Self {
        Self { repetitions: Some(repetitions), ..self }
    }
}

pub fn all(options: &Options) -> Vec<Scene> {
    let scene = |name: &str, sockets, (opening, round)| Scene {
        name: name.to_owned(),
        casts: options.concurrency,
        edges: 1,
        sockets,
        scores: 0,
        opening,
        round,
    };
    // Fewer casts, since each needs so much setting up.
    let few = options.concurrency.div_ceil(4);
    let mut scenes = vec![
        Scene { casts: few, ..scene("password login", &[], password_login()) },
        scene("token login", &[], token_login()),
        scene("guest and resume login", &[], guest_login()),
        scene("names and sanctions", &["chat"], profiles()),
        scene("maps", &["chat"], maps()),
        scene("team", &["chat"], team()),
        Scene { edges: 4, ..scene("team, 4 edges", &["chat"], team()) },
        Scene { edges: 4, casts: few, ..scene("guild of 10, 4 edges", &["chat"], guild(SMALL)) },
        scene("wallet and bag", &["map"], holdings()),
        scene("quests", &["map"], quests()),
        scene("exchange and player mail", &["chat"], exchanges()),
        scene("seasons", &["chat"], seasons()),
    ];
    for size in [SMALL, options.large] {
        let mails = if size == SMALL { size } else { 10 * size };
        scenes.extend([
            Scene { casts: few, ..scene(&format!("{size} friends"), &["chat"], friends(size)) },
            Scene { casts: few, ..scene(&format!("guild of {size}"), &["chat"], guild(size)) },
            Scene { casts: few, ..scene(&format!("guild of {size}, founded"), &["chat"], founding(size)) },
            Scene { casts: few, ..scene(&format!("history of {size}"), &["chat"], history(size)) },
            Scene { casts: few, ..scene(&format!("{size} guilds each"), &["chat"], guild_search(size)) },
            Scene { casts: few, ..scene(&format!("{mails} mails"), &["map"], mail(mails)) },
            Scene { casts: few, ..scene(&format!("{size} listings each"), &["map"], market(size)) },
            Scene { casts: few, ..scene(&format!("mailbox of {mails}"), &["chat"], mailbox(mails)) },
            Scene {
                casts: few,
                ..scene(&format!("ledger history of {mails}"), &["chat"], ledger_history(mails))
            },
            Scene { casts: few, ..scene(&format!("ranks among {size}"), &["chat"], circles(size)) },
        ]);
    }
    for scores in [options.scores / 100, options.scores * 10] {
        scenes.push(Scene {
            casts: few,
            ..scene(&format!("market of {scores} lots"), &["chat"], bidding(scores.div_ceil(few)))
        });
        scenes.push(Scene { scores, ..scene(&format!("board of {scores}"), &["chat"], board()) });
    }
    scenes
}

/// The opening, and the round.
type Script = (Vec<Step>, Vec<Step>);

fn password_login() -> Script {
    let login = json!({"username": "$0", "password": "$password", "mapId": "map-1"});
    (
        vec![call("auth Account CreateAccount", json!({"password": "$password"}))],
        vec![json_line("auth", "session Session Login", login)],
    )
}

fn token_login() -> Script {
    let issue = call("auth Token Issue", json!({"mapId": "map-1", "scopes": ["chat"]}));
    let login = json!({"token": "$token", "scope": "chat"});
    (
        vec![],
        vec![
            issue,
            call("auth Token Peek", login.clone()),
            json_line("auth", "session Session TokenLogin", login),
        ],
    )
}

fn guest_login() -> Script {
    let as_guest = json_line("auth", "session Session Login", json!({"deviceSecret": "$secret"}));
    (
        vec![],
        vec![
            as_guest,
            json_line("auth", "session Session Login", json!({"resumeToken": "$resumetoken"}))
                .called("resume"),
        ],
    )
}

fn profiles() -> Script {
    let round = vec![
        json_line("account:rename", "profile Profile SetName", json!({"name": "$0"})),
        json_line("account:names", "profile Profile GetNames", json!({"uids": vec!["$0"; SMALL]}))
            .lists(SMALL),
        json_line("account:find", "profile Profile FindByName", json!({"name": "$0"})),
        call("moderation Moderation Mute", json!({"seconds": 60})),
        call("moderation Moderation Unmute", json!({})),
        call("moderation Moderation Ban", json!({"uid": "$n", "seconds": 60})),
        call("moderation Moderation GetSanctions", json!({"uid": "$n"})),
        call("moderation Moderation Unban", json!({"uid": "$n"})),
    ];
    (vec![], round)
}

fn history(size: usize) -> Script {
    let say = |to: &str| json!({"scope": "private", "targetUid": to, "content": "x".repeat(100), "keep": true, "ack": true});
    let opening = vec![
        call("profile Profile SetName", json!({"uid": "$n", "name": "$n"})),
        call("chat Chat Send", say("$n")).times(1),
        call("chat Chat Send", say("$0")).times(size),
    ];
    let round = vec![
        json_line("chat:send", "chat Chat Send", say("$n")).by_second(),
        json_line("chat:history", "chat Chat GetHistory", json!({"after": 0, "limit": SMALL})).lists(SMALL),
        json_line("chat:unread", "chat Chat ListUnread", json!({"uid": "$n"})),
        json_line("chat:read", "chat Chat MarkRead", json!({"targetUid": "$1"})),
    ];
    (opening, round)
}

fn guild_search(size: usize) -> Script {
    let found = call("guild Guild Create", json!({"uid": "$n", "guildId": "$n", "name": "$n"})).times(size);
    (
        vec![found],
        vec![
            json_line("guild:search", "guild Guild Search", json!({"query": "$0", "limit": SMALL}))
                .lists(SMALL),
        ],
    )
}

fn maps() -> Script {
    let round = vec![
        json_line("map:enter", "session Session EnterMap", json!({"mapId": "map-2"})),
        json_line("map:join", "session Session JoinMap", json!({"mapId": "map-2", "channelId": "ch-1"})),
        call("presence Presence GetPresence", json!({"uids": ["$0", "$1"]})).lists(2),
        call("delivery Push Push", json!({"type": "news"})).pushes(0, "news"),
    ];
    (vec![], round)
}

fn team() -> Script {
    let invite = json_line("team:invite", "team Team Invite", json!({"targetUid": "$1"}))
        .pushes(1, "team:notify invited");
    let on_member =
        |kind, name, uid: &str| json_line(kind, name, json!({"teamId": "$teamid", "targetUid": uid}));
    let on_team = |kind, name| json_line(kind, name, json!({"teamId": "$teamid"}));
    let round = vec![
        invite.clone(),
        on_team("team:reject", "team Team Reject").by_second().pushes(0, "team:notify rejected"),
        invite.clone(),
        on_team("team:accept", "team Team Accept").by_second().pushes(0, "team:notify joined"),
        json_line("chat:send", "chat Chat Send", json!({"scope": "team", "content": "x".repeat(100)}))
            .pushes(1, "chat:message"),
        json_line("team:info", "team Team GetTeam", json!({})).lists(2),
        on_member("team:transfer", "team Team Transfer", "$1").pushes(1, "team:notify transferred"),
        on_member("team:transfer", "team Team Transfer", "$0")
            .by_second()
            .pushes(0, "team:notify transferred"),
        on_member("team:kick", "team Team Kick", "$1").pushes(1, "team:notify kicked"),
        invite,
        on_team("team:accept", "team Team Accept").by_second().pushes(0, "team:notify joined"),
        on_team("team:leave", "team Team Leave").by_second().pushes(0, "team:notify left"),
        on_team("team:disband", "team Team Disband").pushes(0, "team:notify disbanded"),
    ];
    (vec![], round)
}

fn friends(size: usize) -> Script {
    let opening = vec![
        call("friend Friend Apply", json!({"uid": "$n", "targetUid": "$0"})).times(size),
        call("friend Friend Accept", json!({"targetUid": "$n"})).times(size),
    ];
    let apply = json_line("friend:apply", "friend Friend Apply", json!({"targetUid": "$0"}));
    let apply = apply.by_second().pushes(0, "friend:notify");
    let answer = |kind, name| json_line(kind, name, json!({"targetUid": "$1"})).pushes(1, "friend:notify");
    let round = vec![
        json_line("friend:list", "friend Friend List", json!({})).lists(size),
        apply.clone(),
        json_line("friend:requests", "friend Friend ListRequests", json!({})).lists(1),
        json_line("friend:withdraw", "friend Friend Withdraw", json!({"targetUid": "$0"}))
            .by_second()
            .pushes(0, "friend:notify"),
        json_line("friend:block", "friend Friend Block", json!({"targetUid": "$1"})),
        json_line("friend:blocked", "friend Friend ListBlocked", json!({})).lists(2),
        json_line("friend:unblock", "friend Friend Unblock", json!({"targetUid": "$1"})),
        apply.clone(),
        answer("friend:reject", "friend Friend Reject"),
        apply,
        answer("friend:accept", "friend Friend Accept"),
        answer("friend:remove", "friend Friend Remove"),
    ];
    (opening, round)
}

/// The guild's id is its founder's uid.
fn on_guild(kind: &'static str, method: &str, mut fields: Value) -> Step {
    fields["guildId"] = "$0".into();
    json_line(kind, &format!("guild Guild {method}"), fields)
}

fn founding(size: usize) -> Script {
    let round = vec![
        on_guild("guild:create", "Create", json!({"maxMembers": size + 1})),
        on_guild("guild:apply", "Apply", json!({"uid": "$n"})).times(size - 1),
        on_guild("guild:approve", "Approve", json!({"targetUid": "$n", "accept": true})).times(size - 1),
        on_guild("guild:disband", "Disband", json!({})).pushes(0, "guild:notify"),
        on_guild("guild:join", "Join", json!({})),
        on_guild("guild:leave", "Leave", json!({})),
    ];
    (vec![], round)
}

fn guild(size: usize) -> Script {
    let opening = founding(size).1[..3].to_vec();
    let on_second = |kind, method, mut fields: Value| {
        fields["targetUid"] = "$1".into();
        on_guild(kind, method, fields).pushes(1, "guild:notify")
    };
    let round = vec![
        call("guild Guild GetGuild", json!({"guildId": "$0"})).lists(size),
        on_guild("guild:info", "Describe", json!({"limit": SMALL})).lists(SMALL),
        on_guild("guild:access", "SetOpen", json!({"open": false})),
        on_guild("guild:apply", "Apply", json!({})).by_second(),
        on_guild("guild:applications", "ListApplications", json!({})).lists(1),
        on_second("guild:approve", "Approve", json!({"accept": true})),
        on_second("guild:promote", "Promote", json!({"role": "officer"})),
        on_guild("guild:notice", "SetNotice", json!({"notice": "x".repeat(100)}))
            .pushes(1, "guild:notify notice"),
        json_line("chat:send", "chat Chat Send", json!({"scope": "guild", "content": "x".repeat(100)}))
            .pushes(1, "chat:message"),
        on_second("guild:transfer", "Transfer", json!({})),
        on_guild("guild:transfer", "Transfer", json!({"targetUid": "$0"})).by_second(),
        on_second("guild:kick", "Kick", json!({})),
    ];
    (opening, round)
}
