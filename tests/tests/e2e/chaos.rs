use clap::Parser;
use nythros_tests::chaos::{
    self, Options,
    history::{History, Outcome, describe},
};

#[tokio::test]
async fn a_minute_of_faults_loses_and_doubles_nothing() {
    let report =
        chaos::run(Options::parse_from("chaos --players 8 --faults 50 --operations 1000".split(' '))).await;
    assert_eq!(report.findings, [""; 0]);
    assert!(report.social_changes > 0 && report.history.total(Outcome::Refused) > 0);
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
