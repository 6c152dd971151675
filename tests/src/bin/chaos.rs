//! The fault test as a program: `make chaos`.

use anyhow::{bail, ensure};
use clap::Parser;
use nythros_tests::chaos::{self, Options, history::Outcome};

const MAX_FINDINGS_SHOWN: usize = 50;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    // Dropping the run ends its processes, frozen ones too.
    let interrupted = nythros_serving::process::termination()?;
    tokio::select! {
        outcome = run(Options::parse()) => outcome,
        () = interrupted => bail!("interrupted"),
    }
}

async fn run(options: Options) -> anyhow::Result<()> {
    if let Some(players) = options.grant {
        for (is_disturbed, how) in [(false, "undisturbed"), (true, "with faults")] {
            let took = chaos::grant::run(players, is_disturbed).await.as_secs_f32();
            println!("{how}: each of {players} players was paid once, in {took:.1} s");
        }
        return Ok(());
    }
    let report = chaos::run(options, |_| {}).await;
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
