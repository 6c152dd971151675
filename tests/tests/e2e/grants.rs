use std::{
    io::{Read, Write},
    time::Duration,
};

use nix::sys::signal::{SIGKILL, SIGSTOP};
use nythros_tests::*;

use crate::telemetry::{admin_addresses, get};

const SUBMIT: &str = "ops.v1.JobService/Submit";
const CANCEL: &str = "ops.v1.JobService/Cancel";

fn grant_to(to: Value) -> Value {
    json!({"grant": {"to": to, "title": "Sorry", "attachments": [{"item": "coin", "count": 500}], "include_unknown": true}})
}

fn counts(job: &Value) -> [u64; 5] {
    ["pending", "succeeded", "skipped", "failed", "unknown"]
        .map(|state| job["counts"][state].as_u64().unwrap())
}

fn named(job: &Value) -> Value {
    json!({"job_id": job["job_id"]})
}

#[tokio::test]
async fn a_list_is_previewed_approved_by_a_second_operator_paid_and_taken_back() {
    let realm = Realm::start();
    realm.join("chat", "007").await;
    std::fs::write(
        realm.folder().join("hit.csv"),
        "Outage report\r\n\r\nName;Player ID\r\na;007\r\nb;1001\r\nc;1002\r\nd;7\r\na;007\r\n",
    )
    .unwrap();
    let submit = [
        "grant", "--list", "hit.csv", "--give", "coin=500", "--give", "sword=1", "--title", "Sorry",
        "--op-key", "ticket-1",
    ];
    let (is_done, preview) = realm.command("operator-1", &submit);
    assert!(
        is_done
            && preview.contains("5 entries: 1 repeats, 1 unknown players")
            && preview.contains("1500 coin"),
        "{preview}"
    );
    assert_eq!(realm.command("operator-1", &submit).1, preview);
    assert!(
        realm
            .command("operator-1", &[&submit[..], &["--body", "x"]].concat())
            .1
            .contains("already used for another plan")
    );
    let approval = |printed: &str| {
        Vec::from_iter(printed.rsplit("nythros ").next().unwrap().split_whitespace().map(String::from))
    };
    let run =
        |key: &str, words: &[String]| realm.command(key, &Vec::from_iter(words.iter().map(String::as_str)));
    let (words, id) = (approval(&preview), approval(&preview).remove(2));
    assert!(run("operator-1", &words).1.contains("second operator"));
    assert!(
        realm
            .command("operator-2", &["jobs", "approve", &id, "000000000000"])
            .1
            .contains("another fingerprint")
    );
    assert!(realm.mails("007").await.is_empty());
    assert!(run("operator-2", &words).1.contains("3 succeeded, 1 skipped"));
    assert_eq!(realm.command("operator-2", &["jobs", "items", &id, "skipped"]).1, "7\tunknown player\n");

    // One leaves it in the mail, one keeps it, and one spends part of it.
    for uid in ["1001", "1002"] {
        realm.call("mail.v1.MailService/ClaimAll", json!({"op_key": uid, "uid": uid})).await;
    }
    realm.deposit("007", 900).await;
    realm
        .call("ledger.v1.LedgerService/Withdraw", json!({"op_key": "w", "uid": "1002", "amount": 120}))
        .await;
    let (is_whole, report) =
        run("operator-1", &approval(&realm.command("operator-2", &["jobs", "take-back", &id]).1));
    assert!(
        !is_whole
            && report.contains("2 succeeded, 0 skipped, 1 failed")
            && report.contains("missing      120 coin"),
        "{report}"
    );
    assert_eq!(
        [realm.balance("007").await, realm.balance("1001").await, realm.balance("1002").await],
        [900, 0, 0]
    );
    assert!(realm.mails("007").await.is_empty());
    assert!(
        realm
            .command("operator-2", &["jobs", "take-back", &id])
            .1
            .contains("another job takes this grant back")
    );
    assert_eq!(column(&realm.assert_audit_balances().await["lines"], "held"), json!(["900", "0"]));
    let actions = realm.call("ops.v1.RecordService/ListActions", json!({})).await["actions"].take();
    assert_eq!(column(&actions, "action"), json!(["approve", "submit", "approve", "submit"]));

    let everyone = realm.submit(grant_to("everyone".into())).await;
    assert_eq!(counts(&everyone), [4, 0, 0, 0, 0]);
    let with_unknown = realm.submit(grant_to(json!({"list": ["1001", "typo", "typo"]}))).await;
    assert_eq!(counts(&with_unknown), [2, 0, 0, 0, 0]);
    assert_eq!(with_unknown["unknown_players"], 1);
}

#[tokio::test]
async fn a_cancelled_take_back_is_finished_by_another_that_takes_nothing_twice() {
    let realm = Realm::start();
    let approver = realm.with_key("operator-2");
    let grant = realm.submit(grant_to(json!({"list": ["a", "b", "c"]}))).await;
    assert_eq!(approver.approve(&grant).await, "ok");
    realm.job_once(&grant, |job| job["state"] == "done").await;
    tokio::join!(realm.deposit("a", 900), realm.deposit("b", 900));

    let plan = json!({"format": 1, "take_back": {"job": grant["job_id"]}});
    for held_up in [&["b", "c"][..], &["c"][..]] {
        let job = realm.submit(plan.clone()).await;
        let due = format!("nythros:{{nythros.ops}}:due:{}", text(&job["job_id"]));
        let make_due = |time: &str| {
            for uid in held_up {
                realm.redis::<()>(&["ZADD", due.as_str(), "XX", time, *uid]);
            }
        };
        make_due("+inf");
        assert_eq!(approver.approve(&job).await, "ok");
        realm.job_once(&job, |job| job["counts"]["succeeded"] == 1).await;
        realm.call(CANCEL, named(&job)).await;
        make_due("0");
        assert_eq!(counts(&realm.job_once(&job, |job| job["state"] == "cancelled").await), [0, 1, 2, 0, 0]);
    }
    let last = realm.submit(plan.clone()).await;
    assert_eq!(approver.approve(&last).await, "ok");
    assert_eq!(counts(&realm.job_once(&last, |job| job["state"] == "done").await), [0, 1, 2, 0, 0]);
    assert_eq!(column(&realm.assert_audit_balances().await["lines"], "held"), json!(["1800"]));
    let again = json!({"op_key": "again", "plan_json": plan.to_string()});
    assert_eq!(realm.outcome(SUBMIT, again).await, "already_taken_back");
}

#[tokio::test]
async fn bad_plans_are_refused_and_only_the_author_or_an_administrator_cancels() {
    let realm = Realm::start();
    let erase = r#""erase": {"uid": "a"}"#;
    for (fields, cause) in [
        (erase.to_owned(), "format must be 1"),
        (format!(r#""format": 2, {erase}"#), "format must be 1"),
        (format!(r#""format": 1, "author": "x", {erase}"#), "come from operators' keys"),
        (format!(r#""format": 1, "approved_by": "x", {erase}"#), "come from operators' keys"),
        (format!(r#""format": 1, "note": "x", {erase}"#), "note"),
        (r#""format": 1, "erase": {"uid": "a", "force": true}"#.to_owned(), "unknown field `force`"),
        (r#""format": 1, "grant": {"to": "everyone", "title": "", "attachments": []}"#.to_owned(), "attachments must be"),
        (r#""format": 1, "grant": {"to": "everyone", "title": "", "attachments": [{"item": "sord", "count": 1}]}"#.to_owned(), "sord"),
        (r#""format": 1, "take_back": {"job": "job-1"}"#.to_owned(), "only a grant"),
    ] {
        let refusal = realm.try_call(SUBMIT, json!({"op_key": "k", "plan_json": format!("{{{fields}}}")})).await.unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    let [author, other] = ["operator-1", "operator-2"].map(|key| realm.with_key(key));
    for canceller in [&author, &realm] {
        let job = author.submit(grant_to(json!({"list": ["a", "b"]}))).await;
        assert_eq!(other.outcome(CANCEL, named(&job)).await, "not_author");
        canceller.call(CANCEL, named(&job)).await;
        assert_eq!(counts(&other.job_once(&job, |job| job["state"] == "cancelled").await), [0, 0, 2, 0, 0]);
        assert_eq!(other.approve(&job).await, "not_awaiting_approval");
    }
    assert!(realm.whole_journal().await.is_empty());
}

#[tokio::test]
async fn an_approval_expires_a_cancel_seals_what_is_unknown_and_an_old_key_waits_for_a_person() {
    let setup = Setup::default().with("APPROVAL_SECONDS", "2").with("OP_RETENTION_SECONDS", "30");
    let rig = Rig::start(setup, Topology::Single, 1).await;
    let approver = rig.realm.with_key("operator-2");
    let mut jobs = Vec::new();
    for uid in ["paid", "unpaid", "forgotten"] {
        jobs.push(rig.submit(grant_to(json!({"list": [uid]}))).await);
    }
    let [paid, unpaid, forgotten] = &jobs[..] else { unreachable!() };
    let in_doubt = async |job| {
        assert_eq!(approver.approve(job).await, "ok");
        assert_eq!(
            counts(&rig.job_once(job, |job| job["state"] == "awaiting_approval").await),
            [0, 0, 0, 0, 1]
        );
    };
    // A first grant opens the connections. These two then reach the ledger, whose replies come too late.
    let first = rig.submit(grant_to(json!({"list": ["first"]}))).await;
    assert_eq!(approver.approve(&first).await, "ok");
    rig.job_once(&first, |job| job["state"] == "done").await;
    rig.set("auction-ledger", Condition::Delayed(Duration::from_secs(6)));
    tokio::join!(in_doubt(paid), in_doubt(forgotten));
    rig.set("auction-ledger", Condition::Clear);
    eventually("the services answer", async || rig.serves().await).await;
    // And this stays in the socket of a service that then dies.
    let mail = rig.realm.processes("mail").remove(0);
    mail.signal(SIGSTOP);
    in_doubt(unpaid).await;
    mail.signal(SIGKILL);

    for (job, expected) in [(paid, [0, 1, 0, 0, 0]), (unpaid, [0, 0, 1, 0, 0])] {
        rig.call(CANCEL, named(job)).await;
        assert_eq!(counts(&rig.job_once(job, |job| job["state"] == "cancelled").await), expected);
    }

    let entry = rig.whole_journal().await.into_iter().find(|entry| entry.uid == "forgotten").unwrap();
    let lapses = Duration::from_millis((entry.time_ms + 27_000 - nythros_types::now_ms()).max(0) as u64);
    tokio::time::sleep(lapses).await;
    assert_eq!(approver.approve(forgotten).await, "ok");
    assert_eq!(
        counts(&rig.job_once(forgotten, |job| job["state"] == "needs_attention").await),
        [0, 0, 0, 0, 1]
    );
    let shows_stuck_jobs = |count: u32| {
        let line = format!("\nnythros_jobs_needing_attention {count}\n");
        admin_addresses(&rig.realm).iter().any(|address| get(address, "/metrics").contains(&line))
    };
    eventually("the metric shows it", async || shows_stuck_jobs(1)).await;
    let resolve = async |resolution: &str| {
        let request =
            json!({"job_id": forgotten["job_id"], "subject": "forgotten", "resolution": resolution});
        rig.outcome("ops.v1.JobService/ResolveItem", request).await
    };
    assert_eq!(
        [resolve("retry").await, resolve("succeeded").await, resolve("failed").await],
        ["key_lapsed", "ok", "item_not_stuck"]
    );
    rig.job_once(forgotten, |job| job["state"] == "done").await;
    eventually("the metric clears", async || shows_stuck_jobs(0)).await;
    assert_eq!(rig.whole_journal().await.len(), 3);
}

/// Gives the status line and the rest.
fn http(realm: &Realm, path: &str, headers: &str, body: Value) -> String {
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", 18280 + realm.port_offset)).unwrap();
    let (body, mut response) = (body.to_string(), String::new());
    let head = format!(
        "host: localhost\r\nconnection: close\r\ncontent-type: application/json\r\ncontent-length: {}",
        body.len()
    );
    write!(stream, "POST /console/api/{path} HTTP/1.1\r\n{headers}{head}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[tokio::test]
async fn the_console_serves_only_signed_in_operators_on_its_own_pages_and_mints_nothing() {
    let realm = Setup::default().with("KEYS", "shop:game-server:shop").start();
    let (own, ban) = ("x-nythros-console: 1\r\n", "call/moderation.v1.ModerationService/Ban");
    let status = |path: &str, headers: &str, body: Value| http(&realm, path, headers, body)[9..12].to_owned();
    assert_eq!(
        [status("sign-in", own, json!({"key": "guess"})), status("sign-in", own, json!({"key": "shop"}))],
        ["401", "403"]
    );
    let signed_in = http(&realm, "sign-in", own, json!({"key": "operator-1"}));
    assert!(
        signed_in.contains("HttpOnly; SameSite=Strict") && signed_in.contains("default-src 'self'"),
        "{signed_in}"
    );
    let cookie =
        format!("cookie: {}\r\n", signed_in.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap());
    let (both, victim) = (cookie.clone() + own, json!({"uid": "a"}));
    assert_eq!([status(ban, own, victim.clone()), status(ban, &cookie, victim.clone())], ["401", "403"]);
    for method in
        ["ledger.v1.LedgerService/Deposit", "ledger.v1.LedgerService/Erase", "mail.v1.MailService/Send"]
    {
        assert_eq!(status(&format!("call/{method}"), &both, victim.clone()), "403");
    }
    assert_eq!(status(ban, &both, victim.clone()), "200");
    let logged = realm.call("ops.v1.RecordService/ListActions", json!({})).await["actions"][0].take();
    assert_eq!(
        [&logged["operator"], &logged["action"], &logged["subject"]],
        ["operator-1", "ModerationService/Ban", "a"]
    );
    assert_eq!([status("sign-out", &both, json!({})), status(ban, &both, victim)], ["200", "401"]);
}
