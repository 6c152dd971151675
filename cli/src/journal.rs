//! `nythros journal`.

use std::io::{self, Write};

use anstream::println;
use nythros_proto::{
    ledger::JournalEntry,
    ops::{SearchJournalRequest, record_service_client::RecordServiceClient},
};

use crate::{
    period::{Period, time},
    remote::Remote,
};

#[derive(clap::Args)]
pub struct Options {
    /// Only what concerns this player
    #[arg(long)]
    uid: Option<String>,
    /// Only what moves this item or currency
    #[arg(long)]
    item: Option<String>,
    /// Only what this key's name, or player:<uid>, asked for
    #[arg(long)]
    caller: Option<String>,
    /// Only what passes through this listing or mail
    #[arg(long)]
    holder: Option<String>,
    /// Only the change made under this op key
    #[arg(long)]
    op_key: Option<String>,
    #[command(flatten)]
    period: Period,
    /// The most entries to show
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    remote: Remote,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let mut records = RecordServiceClient::new(options.remote.connect("ops")?);
    let mut request = SearchJournalRequest {
        uid: options.uid.unwrap_or_default(),
        asset_id: options.item.unwrap_or_default(),
        caller: options.caller.unwrap_or_default(),
        holder: options.holder.unwrap_or_default(),
        op_key: options.op_key.unwrap_or_default(),
        from_ms: options.period.start_ms(),
        to_ms: options.period.end_ms(),
        ..SearchJournalRequest::default()
    };
    let (spinner, mut left) = (indicatif::ProgressBar::new_spinner(), options.limit);
    loop {
        request.limit = left.min(1_000);
        let page = records
            .search_journal(request.clone())
            .await
            .map_err(|status| options.remote.explain(status))?
            .into_inner();
        (left, request.cursor) = (left - page.entries.len() as u32, page.next_cursor);
        // A reader such as `head` may have had enough.
        if spinner.suspend(|| page.entries.iter().try_for_each(show)).is_err()
            || left == 0
            || request.cursor.is_empty()
        {
            break;
        }
        spinner.set_message(format!("searched back to {}", time(page.searched_to_ms)));
    }
    spinner.finish_and_clear();
    if left == options.limit {
        println!("no entry matches");
    } else if left == 0 && !request.cursor.is_empty() {
        eprintln!("there may be older ones; raise --limit");
    }
    Ok(())
}

/// Players choose op keys, so free text is quoted and cannot steer the terminal.
fn show(entry: &JournalEntry) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let reason = if entry.reason.is_empty() { String::new() } else { format!(", {:?}", entry.reason) };
    writeln!(
        out,
        "{}  {} for {}, by {} under {:?}{reason}",
        time(entry.time_ms),
        entry.kind,
        entry.uid,
        entry.caller,
        entry.op_key
    )?;
    entry.movements.iter().try_for_each(|moved| {
        writeln!(
            out,
            "  {:>+12} {}{}  {} {}, now {}",
            moved.change, moved.item_id, moved.currency, moved.place, moved.holder, moved.after
        )
    })
}
