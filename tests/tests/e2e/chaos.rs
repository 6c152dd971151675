use clap::Parser;
use nythros_tests::chaos::{
    self, Options,
    history::{History, Outcome, describe},
};

#[tokio::test]
async fn a_minute_of_faults_loses_and_doubles_nothing() {
    let options = Options::parse_from("chaos --players 8 --faults 50 --operations 1000".split(' '));
    let report = chaos::run(options, |_| {}).await;
    assert_eq!(report.findings, [""; 0]);
    for kind in ["bid", "expire", "expire_parcel", "exchange", "player_mail"] {
        assert!(report.kinds.contains_key(kind), "no {kind} among {:?}", report.kinds);
    }
    assert!(report.social_changes > 0 && report.history.total(Outcome::Refused) > 0);
}

#[tokio::test]
async fn a_grant_pays_each_player_once_while_workers_and_links_fail() {
    chaos::grant::run(4_000, true).await;
}

#[tokio::test]
async fn a_run_fails_if_redis_loses_or_doubles_a_change() {
    let meddle = |rig: &nythros_tests::Rig| {
        let run = |command: &str| rig.fleet.cli(rig.fleet.nodes[0], command);
        let lose_one_and_double_one = "local\tentries=redis.call('XRANGE',KEYS[1],'-','+');redis.call('XDEL',KEYS[1],entries[1][1]);\
            redis.call('XADD',KEYS[1],'*','entry',entries[2][2][2])";
        run(&format!("EVAL {lose_one_and_double_one} 1 nythros:{{nythros.ledger}}:journal"));
        run("HINCRBY nythros:{nythros.ledger}:bag:p0 bone 1");
        run("ZADD nythros:{nythros.social}:friends:p0 0 stranger");
    };
    let options = Options::parse_from(
        "chaos --players 4 --seconds 0 --operations 100 --pause-ms 60000 --archive-seconds 600".split(' '),
    );
    let findings = chaos::run(options, meddle).await.findings;
    for expected in
        ["lost: ", "doubled: ", "the audit does not balance", "p0 has", "a friendship is not mutual"]
    {
        assert!(findings.iter().any(|finding| finding.starts_with(expected)), "{expected}: {findings:#?}");
    }
}

#[test]
fn the_checker_finds_what_is_lost_doubled_altered_or_done_though_refused() {
    let transfer = |key: &str, amount: i64| {
        format!(
            "{key} {}",
            describe("transfer", "a", &[("balance", "a", "coin", -amount), ("balance", "b", "coin", amount)])
        )
    };
    let mut history = History::default();
    for (key, outcome) in
        [("done", Outcome::Done), ("refused", Outcome::Refused), ("unknown", Outcome::Unknown)]
    {
        history.note(transfer(key, 5), outcome);
    }
    let faults_in = |effects: &[(&str, i64)]| -> Vec<String> {
        let findings = history.check(effects.iter().map(|(key, amount)| transfer(key, *amount)));
        findings.iter().map(|finding| finding.split(" transfer").next().unwrap().to_owned()).collect()
    };
    assert_eq!(faults_in(&[("done", 5)]), [""; 0]);
    assert_eq!(faults_in(&[("done", 5), ("unknown", 5)]), [""; 0]);
    assert_eq!(faults_in(&[]), ["lost: done"]);
    assert_eq!(faults_in(&[("done", 5), ("done", 5)]), ["doubled: done"]);
    assert_eq!(faults_in(&[("done", 5), ("unknown", 5), ("unknown", 5)]), ["doubled: unknown"]);
    assert_eq!(faults_in(&[("done", 5), ("refused", 5)]), ["done though refused: refused"]);
    assert_eq!(faults_in(&[("done", 6)]), ["lost: done", "never asked for: done"]);
}
