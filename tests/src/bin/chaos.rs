//! The fault test as a program: `make chaos`.

use anyhow::{bail, ensure};
use clap::Parser;
use nythros_tests::chaos::{self, Options, history::Outcome};

const MAX_FINDINGS_SHOWN: usize = 50;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    // Dropping the run ends its processes, frozen ones too.
    let interrupted = nythros_serving::process::termination()?;
    let report = tokio::select! {
        report = chaos::run(Options::parse(), |_| {}) => report,
        () = interrupted => bail!("interrupted"),
    };
    let [done, refused, unknown] =
        [Outcome::Done, Outcome::Refused, Outcome::Unknown].map(|outcome| report.history.total(outcome));
    println!("operations: {done} acknowledged, {refused} refused or not done, {unknown} left unknown");
    println!("changes to teams, guilds and friends: {}", report.social_changes);
    println!("journal entries: {}", report.kinds.values().sum::<usize>());
    report.kinds.iter().for_each(|(kind, count)| println!("{count:8} {kind}"));
    println!("faults: {}", report.faults.values().sum::<usize>());
    report.faults.iter().for_each(|(kind, count)| println!("{count:8} {kind}"));
    report.findings.iter().take(MAX_FINDINGS_SHOWN).for_each(|finding| println!("{finding}"));
    ensure!(report.findings.is_empty(), "{} checks failed", report.findings.len());
    println!("clean");
    Ok(())
}
