//! Jobs, as the terminal shows them.

use std::io::{self, Write};

use anstream::println;
use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};
use nythros_proto::ops::{Counts, Item, Job};

use crate::period::time;

/// Drawn only on a terminal.
pub fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} {msg} ({elapsed})");
    ProgressBar::new(0).with_style(style.expect("the template is valid"))
}

pub fn progress(bar: &ProgressBar, job: &Job) {
    let Counts { pending, succeeded, skipped, failed, unknown } = job.counts.unwrap_or_default();
    let settled = u64::from(succeeded + skipped + failed);
    bar.set_length(settled + u64::from(pending + unknown));
    bar.set_position(settled);
    bar.set_message(if job.rows > 0 {
        format!("{}, {} rows", job.state, job.rows)
    } else {
        job.state.clone()
    });
}

pub fn job(job: &Job) {
    let (id, Counts { pending, succeeded, skipped, failed, unknown }) =
        (&job.job_id, job.counts.unwrap_or_default());
    let line = |name: &str, value: String| println!("{name:12} {value}");
    line("job", format!("{id}: {}", job.summary));
    line("state", job.state.replace('_', " "));
    line("author", format!("{}, {}", job.author, time(job.created_at_ms)));
    if !job.approver.is_empty() {
        line("approved", format!("by {} until {}", job.approver, time(job.approved_until_ms)));
    }
    if job.kind == "grant" {
        line("plan", job.plan_json.replace(r#""to":{"list":[]},"#, ""));
    }
    if job.listed > 0 {
        line(
            "list",
            format!(
                "{} entries: {} repeats, {} unknown players",
                job.listed, job.repeats, job.unknown_players
            ),
        );
    }
    line(
        "items",
        format!(
            "{pending} pending, {succeeded} succeeded, {skipped} skipped, {failed} failed, {unknown} unknown"
        ),
    );
    let awaits_approval = job.state == "awaiting_approval";
    for stack in job.stacks.iter().filter(|_| awaits_approval) {
        line(
            "total",
            format!("{} {}{}", i128::from(stack.count) * i128::from(pending), stack.item_id, stack.currency),
        );
    }
    for stack in &job.missing {
        line("missing", format!("{} {}{}", stack.count, stack.item_id, stack.currency));
    }
    if !job.linked_job_id.is_empty() {
        line("linked to", job.linked_job_id.clone());
    }
    if job.file_bytes > 0 {
        line("file", format!("{} rows, kept until {}", job.rows, time(job.file_expires_at_ms)));
    }
    line("fingerprint", job.fingerprint.clone());
    if job.kind != "grant" && job.unknown_players > 0 {
        println!("\nThis uid has no account and has never logged in. Check its spelling.");
    } else if awaits_approval && job.unknown_players > 0 {
        match skipped {
            0 => println!("\nUnknown players are paid too."),
            _ => println!("\nUnknown players get nothing. To see them: nythros jobs items {id} skipped"),
        }
    }
    if awaits_approval {
        println!("\nA second operator starts it with: nythros jobs approve {id} {}", &job.fingerprint[..12]);
    }
}

/// Fails unless every item went through or was skipped.
pub fn verdict(job: Job) -> anyhow::Result<()> {
    let Counts { pending, failed, unknown, .. } = job.counts.unwrap_or_default();
    for (count, state) in [(unknown, "unknown"), (failed, "failed"), (pending, "pending")] {
        ensure!(count == 0, "{count} {state}; see `nythros jobs items {} {state}`", job.job_id);
    }
    Ok(())
}

pub fn list(jobs: &[Job]) {
    if jobs.is_empty() {
        println!("there are no jobs");
    }
    for job in jobs {
        println!(
            "{}  {}  {:17}  {}: {}",
            job.job_id,
            time(job.created_at_ms),
            job.state.replace('_', " "),
            job.author,
            job.summary
        );
    }
}

pub fn items(items: &[Item]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    items.iter().try_for_each(|item| {
        let stuck =
            if item.stuck { format!("\tstuck; its op key is {}", item.op_key) } else { String::new() };
        writeln!(out, "{}\t{}{stuck}", item.subject, item.detail)
    })
}
