use crate::{Client, Target, Value, eventually, json, text};

struct Walk<'a> {
    target: &'a Target,
    a: Client,
    b: Client,
    d: Client,
}

pub async fn social(target: &Target) {
    let mut walk = Walk {
        target,
        a: target.log_in("1001").await,
        b: target.log_in("1002").await,
        d: target.log_in("1003").await,
    };
    walk.login().await;
    walk.maps().await;
    let first_team = walk.chat().await;
    let last_team = walk.teams(first_team).await;
    walk.recovery(last_team).await;
    walk.rolling_update().await;
    walk.tokens().await;
    walk.friends().await;
    walk.guild().await;
    walk.leaderboard().await;
}

fn assert_entry(entry: &Value) {
    let token = text(&entry["token"]);
    assert!(token.len() == 64 && token.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')));
    assert!(entry["map"]["wsAddress"].is_string() && entry["map"]["channelId"].is_string());
    assert_eq!(entry["map"]["mapId"], "map-1");
}

fn channel(client: &Client) -> Value {
    client.welcome["map"]["channelId"].clone()
}

fn other(channel: &Value) -> &'static str {
    if channel == "ch-1" { "ch-2" } else { "ch-1" }
}

/// Gives the payload that names the team.
async fn invite(from: &mut Client, to: &mut Client) -> Value {
    let team_id =
        from.ask("team:invite", json!({"targetUid": to.welcome["uid"]})).await.is("team:ok")["teamId"].take();
    to.expect("team:notify", json!({"type": "invited", "teamId": team_id, "uid": to.welcome["uid"], "fromUid": from.welcome["uid"]})).await;
    json!({"teamId": team_id})
}

async fn accept(member: &mut Client, leader: &mut Client, team: &Value) {
    member.ask("team:accept", team.clone()).await.is("team:ok");
    let joined = json!({"type": "joined", "teamId": team["teamId"], "uid": member.welcome["uid"]});
    assert!(member.received("team:notify").contains(&joined), "the push comes before the reply");
    leader.expect("team:notify", joined).await;
}

/// Closes the client's socket, and waits for the offline mark.
async fn disconnect(target: &Target, client: &mut Client) {
    let uid = text(&client.welcome["uid"]).to_owned();
    client.send_raw(tokio_tungstenite::tungstenite::Message::Close(None)).await;
    assert_eq!(client.closed().await.0, 1000);
    eventually("the offline mark", async || target.presence(&uid).await["offline_since_ms"] != 0).await;
}

impl Walk<'_> {
    async fn login(&mut self) {
        let welcome = &self.a.welcome;
        assert_entry(welcome);
        assert_eq!(
            (&welcome["uid"], welcome.get("team"), welcome.get("guild")),
            (&json!("1001"), Some(&Value::Null), Some(&Value::Null))
        );
        assert_eq!((&welcome["version"], &welcome["manifestVersion"]), (&json!(0), &json!(2971157872u32)));
        assert_eq!(welcome["map"], self.b.welcome["map"]);
        for role in ["chat", "team"] {
            assert!(text(&welcome["endpoints"][role]["wsAddress"]).starts_with("ws"));
            let client =
                self.target.dial(role, "1001").await.authenticated(json!({"token": welcome["token"]})).await;
            assert_eq!(client.welcome, json!({"uid": "1001"}));
        }
    }

    async fn maps(&mut self) {
        let entered = self.a.ask("map:enter", json!({"mapId": "map-1"})).await.is("map:entered");
        assert_entry(&entered);
        let channel = &entered["map"]["channelId"];
        let joined = self
            .a
            .ask("map:join", json!({"mapId": "map-1", "channelId": channel, "x": 5, "y": 5}))
            .await
            .is("map:joined");
        assert_eq!(joined, json!({"mapId": "map-1", "channelId": channel}));

        let mut a = self
            .target
            .dial("map", "1001")
            .await
            .authenticated(json!({"token": self.a.welcome["token"]}))
            .await;
        let mut b = self
            .target
            .dial("map", "1002")
            .await
            .authenticated(json!({"token": self.b.welcome["token"]}))
            .await;
        assert!(a.welcome["uid"] == "1001" && text(&b.welcome["id"]).starts_with("1002@"));
        b.tell("move", json!({"dx": 1, "dy": 0})).await;
        a.expect("entity_enter", json!({"id": b.welcome["id"]})).await;
        a.expect("entity_moved", json!({"id": b.welcome["id"], "position": {"x": 1, "y": 0}})).await;
        eventually("the token logins are gone", async || {
            self.target.presence("1001").await["sockets"] == json!(["gateway", "map"])
        })
        .await;
    }

    async fn chat(&mut self) -> Value {
        for player in [&mut self.a, &mut self.b] {
            player.ask("guild:join", json!({"guildId": "guild-a"})).await.is("guild:joined");
        }
        assert!(self.a.received("entity_moved").is_empty());
        let team = invite(&mut self.a, &mut self.b).await;
        accept(&mut self.b, &mut self.a, &team).await;
        for scope in ["world", "channel", "team", "guild", "private"] {
            self.a
                .tell(
                    "chat:send",
                    json!({"scope": scope, "content": format!("你好 {scope}"), "targetUid": "1002"}),
                )
                .await;
            let said = json!({"scope": scope, "content": format!("你好 {scope}"), "fromUid": "1001"});
            self.b.expect("chat:message", said).await;
            assert!(self.b.received("chat:message").is_empty());
        }
        let elsewhere = json!({"scope": "channel", "content": "x", "channelId": other(&channel(&self.a))});
        self.a.ask("chat:send", elsewhere).await.is("chat:error 404 channel unknown");
        assert!(self.a.received("chat:message").is_empty());
        team
    }

    async fn teams(&mut self, first: Value) -> Value {
        let Self { a, b, d, .. } = self;
        assert_eq!(invite(a, d).await, first);
        accept(d, a, &first).await;
        d.ask("team:leave", first.clone()).await.is("team:ok");
        a.expect("team:notify", json!({"type": "left", "uid": "1003"})).await;
        a.ask("team:disband", first).await.is("team:ok");
        b.expect("team:notify", json!({"type": "disbanded", "uid": "1001"})).await;

        let (second, third) = (invite(a, b).await, invite(d, b).await);
        accept(b, a, &second).await;
        b.ask("team:accept", third.clone()).await.is("team:error 409 already_in_team");
        a.ask("team:invite", json!({"targetUid": "1002"})).await.is("team:error 409 target_in_team");
        d.ask("team:disband", third.clone()).await.is("team:ok");
        a.ask("team:disband", second).await.is("team:ok");
        b.ask("team:accept", third).await.is("team:error 404 team_not_found");
        let fourth = invite(a, b).await;
        accept(b, a, &fourth).await;
        fourth
    }

    async fn recovery(&mut self, team: Value) {
        let former = channel(&self.a);
        disconnect(self.target, &mut self.a).await;
        self.a = self.target.log_in("1001").await;
        assert_eq!(
            self.a.welcome["team"],
            json!({"teamId": team["teamId"], "leaderUid": "1001", "members": ["1001", "1002"]})
        );
        assert_eq!(self.a.welcome["guild"], json!({"guildId": "guild-a", "members": ["1001", "1002"]}));
        assert_eq!(channel(&self.a), former);
        self.b.tell("chat:send", json!({"scope": "team", "content": "back?"})).await;
        self.a.expect("chat:message", json!({"scope": "team", "content": "back?"})).await;
    }

    async fn rolling_update(&mut self) {
        let (target, former) = (self.target, channel(&self.a));
        let set = async |status: &str| {
            target
                .call(
                    "channel.v1.ChannelService/SetStatus",
                    json!({"map_id": "map-1", "channel_id": former, "status": status}),
                )
                .await
        };
        set("CHANNEL_STATUS_STOPPING").await;
        let listed = target.call("channel.v1.ChannelService/ListChannels", json!({"map_id": "map-1"})).await;
        assert!(listed["channels"].as_array().unwrap().iter().any(|listed| listed["channel_id"] == former && listed["status"] == "CHANNEL_STATUS_STOPPING"));

        disconnect(target, &mut self.d).await;
        target.call("presence.v1.PresenceService/ClearLocation", json!({"uid": "1003"})).await;
        self.d = target.log_in("1003").await;
        disconnect(target, &mut self.a).await;
        self.a = target.log_in("1001").await;
        assert_eq!([channel(&self.d), channel(&self.a)], [other(&former); 2]);
        set("CHANNEL_STATUS_SERVING").await;
    }

    async fn tokens(&mut self) {
        let target = self.target;
        self.d = target.log_in("1003").await;
        let spend_twice = async |role: &str, token: &Value| {
            target.dial(role, "1003").await.authenticated(json!({"token": token})).await;
            target
                .dial(role, "1002")
                .await
                .ask("auth", json!({"token": token}))
                .await
                .is("auth_failed 403 replayed");
        };
        let scopes = async |token: &Value| {
            target.call("auth.v1.TokenService/Peek", json!({"token": token})).await["claims"]["scopes"].take()
        };
        let token = self.d.welcome["token"].clone();
        for role in ["map", "chat", "team"] {
            spend_twice(role, &token).await;
        }
        let entered = self.d.ask("map:enter", json!({"mapId": "map-1"})).await.is("map:entered");
        spend_twice("map", &entered["token"]).await;
        assert_eq!(
            (scopes(&token).await, scopes(&entered["token"]).await),
            (json!(["map", "chat", "team"]), json!(["map"]))
        );
    }

    async fn friends(&mut self) {
        let (Self { a, b, .. }, to_a, to_b) =
            (self, json!({"targetUid": "1001"}), json!({"targetUid": "1002"}));
        a.ask("friend:apply", to_b.clone()).await.is("friend:ok");
        b.expect("friend:notify", json!({"type": "applied", "fromUid": "1001"})).await;
        a.ask("friend:apply", to_b).await.is("friend:error 409 request_exists");
        a.ask("friend:apply", to_a.clone()).await.is("friend:error 400 self_not_allowed");
        b.ask("friend:accept", to_a.clone()).await.is("friend:ok");
        a.expect("friend:notify", json!({"type": "accepted", "fromUid": "1002"})).await;
        assert_eq!(
            a.ask("friend:list", json!({})).await.is("friend:ok"),
            json!({"action": "list", "uids": ["1002"], "names": [""], "online": [true]})
        );
        assert_eq!(b.ask("friend:list", json!([])).await.is("friend:ok")["uids"], json!(["1001"]));
        b.ask("friend:remove", to_a).await.is("friend:ok");
        a.expect("friend:notify", json!({"type": "removed", "fromUid": "1002"})).await;
        assert_eq!(a.ask("friend:list", json!({})).await.is("friend:ok")["uids"], json!([]));
    }

    async fn guild(&mut self) {
        let Self { a, b, d, .. } = self;
        let (id, notice) = ("guild-r3", "集合 \"now\"");
        for player in [&mut *a, &mut *b] {
            player.ask("guild:leave", json!({"guildId": "guild-a"})).await.is("guild:left");
        }
        a.ask("guild:create", json!({"guildId": id, "name": "第三公会", "maxMembers": 3}))
            .await
            .is("guild:ok");
        for player in [&mut *b, &mut *d] {
            player.ask("guild:apply", json!({"guildId": id})).await.is("guild:ok");
        }
        b.ask("guild:notice", json!({"guildId": id, "notice": "x"})).await.is("guild:error 403 not_member");
        for uid in ["1002", "1003"] {
            a.ask("guild:approve", json!({"guildId": id, "targetUid": uid, "accept": true}))
                .await
                .is("guild:ok");
        }
        let promoted = a
            .ask("guild:promote", json!({"guildId": id, "targetUid": "1002", "role": "officer"}))
            .await
            .is("guild:ok");
        assert_eq!(promoted, json!({"action": "promote", "guildId": id, "role": "officer"}));
        a.ask("guild:notice", json!({"guildId": id, "notice": notice})).await.is("guild:ok");
        d.ask("guild:disband", json!({"guildId": id})).await.is("guild:error 403 permission_denied");
        b.ask("guild:kick", json!({"guildId": id, "targetUid": "1003"})).await.is("guild:ok");
        a.ask("guild:disband", json!({"guildId": id})).await.is("guild:ok");

        for mut push in [
            json!({"type": "approved"}),
            json!({"type": "promoted", "role": "officer"}),
            json!({"type": "notice", "notice": notice}),
            json!({"type": "disbanded"}),
        ] {
            (push["guildId"], push["fromUid"]) = (json!(id), json!("1001"));
            assert_eq!(b.expect("guild:notify", json!({})).await, push);
        }
        d.expect("guild:notify", json!({"type": "kicked", "fromUid": "1002"})).await;
    }

    async fn leaderboard(&mut self) {
        let scores = json!([{"uid": "1002", "score": 300}, {"uid": "1003", "score": 250}, {"uid": "1001", "score": 200}]);
        self.target
            .call(
                "leaderboard.v1.LeaderboardService/ReportMany",
                json!({"board_id": "r3-level", "scores": scores}),
            )
            .await;
        let top = self
            .a
            .ask("leaderboard:top", json!({"boardId": "r3-level", "n": 2}))
            .await
            .is("leaderboard:rows");
        assert_eq!(
            top,
            json!({"boardId": "r3-level", "ranks": [1, 2], "uids": ["1002", "1003"], "scores": [300, 250], "names": ["", ""]})
        );
        let rank =
            self.a.ask("leaderboard:rank", json!({"boardId": "r3-level"})).await.is("leaderboard:ranked");
        assert_eq!(rank, json!({"boardId": "r3-level", "uid": "1001", "rank": 3, "score": 200}));
    }
}
