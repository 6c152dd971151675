//! `nythros audit`.

use std::io::IsTerminal;

use anstream::println;
use anyhow::{bail, ensure};
use nythros_proto::ledger::{AuditRequest, AuditResponse, ledger_service_client::LedgerServiceClient};

use crate::remote::Remote;

const MAX_REPORT_BYTES: usize = 64 << 20;

pub async fn run(remote: Remote) -> anyhow::Result<()> {
    let mut ledger = LedgerServiceClient::new(remote.connect("auction-ledger")?)
        .max_decoding_message_size(MAX_REPORT_BYTES);
    let mut responses =
        ledger.audit(AuditRequest {}).await.map_err(|status| remote.explain(status))?.into_inner();
    while let Some(response) = responses.message().await.map_err(|status| remote.explain(status))? {
        if std::io::stderr().is_terminal() {
            let progress = if response.finished {
                String::new()
            } else {
                format!("counted {} places", response.places_counted)
            };
            eprint!("\r{progress:40}\r");
        }
        if response.finished {
            return report(response);
        }
    }
    bail!("the ledger ended the audit early; run it again")
}

fn report(audit: AuditResponse) -> anyhow::Result<()> {
    let mut rows = vec![["kind", "id", "minted", "burned", "held", ""]];
    for line in &audit.lines {
        let (kind, id) =
            if line.item_id.is_empty() { ("currency", &line.currency) } else { ("item", &line.item_id) };
        rows.push([
            kind,
            id,
            &line.minted,
            &line.burned,
            &line.held,
            if line.balanced { "ok" } else { "MISMATCH" },
        ]);
    }
    let [kind, id, minted, burned, held] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for row in rows.iter().filter(|_| !audit.lines.is_empty()) {
        let line = format!(
            "{:kind$}  {:id$}  {:>minted$}  {:>burned$}  {:>held$}  {}",
            row[0], row[1], row[2], row[3], row[4], row[5]
        );
        println!("{}", line.trim_end());
    }
    for line in audit.lines.iter().filter(|line| line.fees != "0") {
        println!("sale fees among the burned: {} {}", line.fees, line.currency);
    }
    for place in &audit.damaged {
        println!("damaged: {place}");
    }
    ensure!(
        audit.balanced,
        "the audit does not balance at journal position {}; the ledger's keys were changed from outside",
        audit.position
    );
    println!("balanced: {} places at journal position {}", audit.places_counted, audit.position);
    Ok(())
}
