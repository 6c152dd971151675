use nix::sys::signal::SIGKILL;
use nythros_tests::*;

use crate::archive::{exported_files, unzip};

/// In all that the player writes.
const MARK: &str = "Zebulon";

/// Every key's name and content, but for what may keep a bare uid.
fn stored_texts(rig: &Rig) -> String {
    let dump = "local\tall={};for\t_,key\tin\tipairs(redis.call('KEYS','*'))do\tlocal\tkind=redis.call('TYPE',key).ok;\
        local\tread=({string={'GET',key},hash={'HGETALL',key},set={'SMEMBERS',key},zset={'ZRANGE',key,0,-1},\
        list={'LRANGE',key,0,-1},stream={'XRANGE',key,'-','+'}})[kind];all[#all+1]={key,redis.call(unpack(read))}end;return\tall";
    rig.fleet.cli(rig.fleet.nodes[0], &format!("EVAL {dump} 0")).to_lowercase()
}

#[tokio::test]
async fn a_player_is_exported_and_then_erased_everywhere_across_a_crash() {
    let rig = Rig::start(Setup::default().with("LEASE_SECONDS", "2"), Topology::Single, 1).await;
    let credential = json!({"username": format!("{MARK}-login"), "password": "long enough", "signUp": true});
    let mut player = rig.dial("gateway", "").await.authenticated(credential.clone()).await;
    let (uid, mut other) = (text(&player.welcome["uid"]).to_owned(), rig.join("chat", "other").await);
    for holder in [&*uid, "other"] {
        tokio::join!(rig.deposit(holder, 1_000), rig.grant(holder, "sword", 5));
    }
    let (lot, sword) =
        (json!({"itemId": "sword", "count": 1, "startingBid": 10}), json!([{"itemId": "sword", "count": 1}]));
    let (own, theirs) =
        (player.gets("ok", "auction:sell", lot.clone()).await, other.gets("ok", "auction:sell", lot).await);
    other.gets("ok", "auction:bid", json!({"auctionId": own["auctionId"], "amount": 70})).await;
    let formula = format!("=1+{MARK}");
    for (kind, payload) in [
        ("account:rename", json!({"name": MARK})),
        ("guild:join", json!({"guildId": "old"})),
        ("chat:send", json!({"scope": "world", "content": formula, "ack": true})),
        ("chat:send", json!({"scope": "private", "targetUid": "other", "content": MARK, "ack": true})),
        ("friend:apply", json!({"targetUid": "other"})),
        ("auction:bid", json!({"auctionId": theirs["auctionId"], "amount": 30})),
        ("equip", json!({"itemId": "sword"})),
        ("mail:send", json!({"toUid": "other", "title": MARK, "attachments": sword})),
        ("mail:send", json!({"toUid": "other", "body": MARK})),
    ] {
        assert!(!player.ask(kind, payload).await.kind.contains("error"), "{kind}");
    }
    other.ask("friend:accept", json!({"targetUid": uid})).await.is("friend:ok");
    other.ask("guild:join", json!({"guildId": "old"})).await.is("guild:joined");
    other.ask("chat:send", json!({"scope": "world", "content": "Hello", "ack": true})).await.is("chat:ok");
    other
        .gets("ok", "mail:send", json!({"toUid": uid, "title": format!("Dear {MARK}"), "attachments": sword}))
        .await;
    let kill = json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf"}]);
    rig.call("quest.v1.QuestService/Report", json!({"op_key": "q", "uid": uid, "progress": kill})).await;
    rig.call("leaderboard.v1.LeaderboardService/Report", json!({"board_id": "b", "uid": uid, "score": 3}))
        .await;
    rig.call("leaderboard.v1.LeaderboardService/CloseSeason", json!({"op_key": "c", "board_id": "b"})).await;

    assert!(rig.realm.command("operator-1", &["export", "player", &uid, "-o", "p.zip"]).0);
    let files = unzip(&rig.realm.folder().join("p.zip"));
    for (table, holds) in [
        ("account", "Zebulon-login"),
        ("profile", "\"old\""),
        ("friends", "other"),
        ("chat", "1+Zebulon"),
        ("balances", "970"),
        ("equipment", "sword"),
        ("listings", text(&own["auctionId"])),
        ("bids", text(&theirs["auctionId"])),
        ("mail", "Dear Zebulon"),
        ("quests", "kill_wolves"),
        ("scores", "3.0"),
        ("journal", "player_mail"),
    ] {
        assert!(
            ["json", "csv"].iter().all(|format| files[&format!("{table}.{format}")].contains(holds)),
            "{table}: {files:#?}"
        );
    }
    assert!(files["chat.csv"].contains("\"'=1+Zebulon\"") && !files["chat.json"].contains("Hello"));
    assert!(!files["journal.json"].contains(r#""holder":"other""#));
    assert!(stored_texts(&rig).contains("zebulon"));

    assert!(rig.realm.command("operator-1", &["erase", "0ther"]).1.contains("Check its spelling"));
    let gift =
        json!({"to": {"list": [uid]}, "title": "Late", "attachments": [{"item": "sword", "count": 1}]});
    let grant = rig.submit(json!({"grant": gift})).await;
    let job = rig.submit(json!({"erase": {"uid": uid}})).await;
    rig.set("quest", Condition::Deaf);
    assert_eq!(rig.realm.with_key("operator-2").approve(&job).await, "ok");
    assert_eq!(player.closed().await.0, 4003);
    rig.realm.signal("ops", SIGKILL);
    rig.set("quest", Condition::Clear);
    assert_eq!(rig.job_once(&job, |job| job["state"] == "done").await["counts"]["succeeded"], 1);
    assert_eq!(rig.realm.with_key("operator-2").approve(&grant).await, "ok");
    assert_eq!(rig.job_once(&grant, |job| job["state"] == "done").await["counts"]["skipped"], 1);
    eventually("the outboxes drain", async || rig.is_drained().await).await;

    let stored = stored_texts(&rig);
    assert!(!stored.contains("zebulon"), "{stored}");
    let own_keys = stored.lines().filter(|line| line.starts_with("nythros:{") && line.ends_with(&uid));
    let own_keys: Vec<_> = own_keys
        .filter(|key| {
            !["session:", "revoked:", "mails-sent:", "world-chat:", ".ops}"]
                .iter()
                .any(|kept| key.contains(kept))
        })
        .collect();
    assert_eq!(own_keys, [""; 0]);
    assert_eq!(exported_files(&rig.realm), 0);
    assert_eq!(
        rig.call("guild.v1.GuildService/GetGuild", json!({"guild_id": "old"})).await["leader_uid"],
        "other"
    );
    assert_eq!(
        rig.call("leaderboard.v1.LeaderboardService/Size", json!({"board_id": "b", "season": 1})).await["size"],
        0
    );
    assert_eq!(other.ask("friend:list", json!({})).await.payload["uids"], json!([]));
    assert_eq!(
        column(&other.ask("chat:history", json!({})).await.payload["messages"], "content"),
        json!(["Hello"])
    );
    assert_eq!(other.gets("ok", "auction:get", theirs).await["listing"]["minBid"], 30);
    assert_eq!(other.gets("ok", "mail:claimAll", json!({})).await["attachments"], sword);
    assert_eq!(column(&rig.assert_audit_balances().await["lines"], "held"), json!(["1000", "5"]));
    let again = rig.dial("gateway", "").await.authenticated(credential).await;
    assert_ne!(again.welcome["uid"], uid);
}
