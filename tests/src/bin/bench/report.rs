//! The table, the ratios, the JSON and the chart.

use std::{fmt::Write, fs};

use anyhow::{Context, ensure};
use serde::Serialize;

use crate::{calls, chat, crowd, options::Options, sockets, usage::Cpu};

const MAX_TRANSFERS_PER_TRADE: f64 = 8.0;
const MAX_P99_MS: f64 = 100.0;
/// How many times cheaper than a peer each workload is meant to be.
const TARGETS: [(&str, System, f64); 10] = [
    (chat::ROOM, System::Nakama, 10.0),
    (chat::ROOM, System::Nats, 3.0),
    (chat::PACED_ROOM, System::Nakama, 1.5),
    (chat::PRIVATE, System::Nakama, 8.0),
    (sockets::IDLE, System::Nakama, 10.0),
    (calls::TRANSFER, System::Nakama, 20.0),
    (calls::SCORE, System::Nakama, 10.0),
    (calls::TOP, System::Nakama, 10.0),
    (calls::BEFRIEND, System::Nakama, 15.0),
    (calls::FRIENDS, System::Nakama, 10.0),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    #[default]
    Nythros,
    Nakama,
    Nats,
}

#[derive(Default, Serialize)]
pub struct Row {
    pub workload: String,
    pub system: System,
    pub per_second: Option<f64>,
    /// For each operation. Absent if the server is not on this host.
    pub cpu_micros: Option<f64>,
    pub cpu_micros_by_program: Cpu,
    pub p50_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub memory_mib: Option<f64>,
    pub kib_per_socket: Option<f64>,
}

impl Row {
    pub fn new(workload: &str, system: System) -> Self {
        Self { workload: workload.to_owned(), system, ..Self::default() }
    }

    fn cost(&self) -> Option<f64> {
        self.kib_per_socket.or(self.cpu_micros)
    }
}

/// Three significant digits, or all of the whole ones.
fn figure(value: Option<f64>) -> String {
    let decimals = |value: f64| (2.0 - value.abs().log10().floor()).clamp(0.0, 2.0) as usize;
    value.map_or(String::new(), |value| format!("{value:.*}", decimals(value)))
}

fn table_line(cells: [String; 7]) -> String {
    let [workload, system, figures @ ..] = cells;
    format!("| {workload:52} | {system:7} |{}", figures.map(|cell| format!(" {cell:>10} |")).concat())
}

pub fn progress_line(row: &Row) -> String {
    let cost = figure(row.cost()) + if row.kib_per_socket.is_some() { " KiB" } else { "" };
    let [per_second, p50, p99, memory] = [row.per_second, row.p50_ms, row.p99_ms, row.memory_mib].map(figure);
    table_line([row.workload.clone(), format!("{:?}", row.system), per_second, cost, p50, p99, memory])
}

fn ours<'a>(rows: &'a [Row], workload: &str) -> Option<&'a Row> {
    rows.iter().find(|row| row.system == System::Nythros && row.workload == workload)
}

/// Each peer's row, how many times our cost it has, and the target.
fn ratios(rows: &[Row]) -> impl Iterator<Item = (&Row, f64, Option<f64>)> {
    rows.iter().filter(|row| row.system != System::Nythros).filter_map(|peer| {
        let target = TARGETS.iter().find(|target| (target.0, target.1) == (&peer.workload, peer.system));
        Some((peer, peer.cost()? / ours(rows, &peer.workload)?.cost()?, target.map(|target| target.2)))
    })
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

pub fn publish(rows: &[Row], options: &Options) -> anyhow::Result<()> {
    ensure!(!rows.is_empty(), "no workload's name holds any of the words of --only");
    let header = ["Workload", "System", "Per second", "CPU µs", "p50 ms", "p99 ms", "Memory MiB"];
    println!("\n{}\n|{}", table_line(header.map(String::from)), "---|".repeat(header.len()));
    rows.iter().for_each(|row| println!("{}", progress_line(row)));
    println!();

    for (peer, ratio, target) in ratios(rows) {
        let own_p99 = ours(rows, &peer.workload).and_then(|row| row.p99_ms);
        let is_prompt = peer.workload != chat::PACED_ROOM || own_p99 <= peer.p99_ms;
        let target =
            target.map(|target| format!(" (target {target}×: {})", verdict(ratio >= target && is_prompt)));
        println!("{}: {:?} costs {ratio:.1}× ours{}", peer.workload, peer.system, target.unwrap_or_default());
    }
    let cost = |workload| ours(rows, workload)?.cost();
    if let Some(transfers) = cost(calls::TRADE).zip(cost(calls::TRANSFER)).map(|(trade, one)| trade / one) {
        let verdict = verdict(transfers <= MAX_TRANSFERS_PER_TRADE);
        println!(
            "{}: {transfers:.1} transfers' worth (target {MAX_TRANSFERS_PER_TRADE}: {verdict})",
            calls::TRADE
        );
    }
    for workload in [crowd::GAPS, sockets::BY_TOKEN, sockets::BY_PASSWORD] {
        if let Some(p99) = ours(rows, workload).and_then(|row| row.p99_ms) {
            println!("{workload}: p99 {p99:.0} ms (target {MAX_P99_MS}: {})", verdict(p99 < MAX_P99_MS));
        }
    }

    for (path, text) in [(&options.json, serde_json::to_string_pretty(rows)?), (&options.chart, chart(rows)?)]
    {
        if let Some(path) = path {
            fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

fn chart(rows: &[Row]) -> anyhow::Result<String> {
    const BAR_START: f64 = 270.0;
    let bars: Vec<_> = ratios(rows)
        .filter_map(|(peer, ratio, target)| Some((peer, ratio, target?)))
        .filter(|(peer, ..)| peer.system == System::Nakama)
        .collect();
    let scale = 400.0 / bars.iter().map(|(_, ratio, target)| ratio.max(*target)).fold(1.0, f64::max);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="10" y="22" font-weight="bold">Nakama's cost as a multiple of ours. The black mark is the target.</text>
"##,
        50 + 28 * bars.len()
    );
    for (index, (peer, ratio, target)) in bars.iter().enumerate() {
        let (top, width, mark) = (40 + 28 * index, ratio * scale, BAR_START + target * scale);
        let (line, label) = (top + 15, mark.max(BAR_START + width) + 8.0);
        writeln!(svg, r#"<text x="260" y="{line}" text-anchor="end">{}</text>"#, peer.workload)?;
        writeln!(
            svg,
            r##"<rect x="{BAR_START}" y="{top}" width="{width:.0}" height="20" fill="#5b9bd5"/>"##
        )?;
        writeln!(svg, r#"<rect x="{mark:.0}" y="{top}" width="2" height="20"/>"#)?;
        writeln!(svg, r#"<text x="{label:.0}" y="{line}">{ratio:.1}×</text>"#)?;
    }
    Ok(svg + "</svg>\n")
}
