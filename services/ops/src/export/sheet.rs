//! A table's rows as JSON, or as CSV that a spreadsheet opens without running or rounding anything.

use std::borrow::Cow;

use jiff::Timestamp;
use nythros_proto::ledger::JournalEntry;
use serde::Serialize;
use serde_json::Value;

/// A spreadsheet keeps no more digits than this.
const MAX_EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Csv,
}

impl Format {
    pub fn extension(self) -> &'static str {
        if self == Self::Json { "json" } else { "csv" }
    }
}

pub trait Row: Serialize {
    fn headings(&self) -> Vec<&str>;

    fn write_lines(&self, line: &mut dyn FnMut(&[Cow<'_, str>]));
}

/// One line for each movement.
impl Row for JournalEntry {
    fn headings(&self) -> Vec<&str> {
        "position time kind caller op_key reason uid place holder item_id currency change after"
            .split(' ')
            .collect()
    }

    fn write_lines(&self, line: &mut dyn FnMut(&[Cow<'_, str>])) {
        let time = Timestamp::from_millisecond(self.time_ms).unwrap_or_default().to_string();
        let entry = [&self.position, &time, &self.kind, &self.caller, &self.op_key, &self.reason, &self.uid]
            .map(|cell| text(cell));
        for moved in &self.movements {
            let place = [&moved.place, &moved.holder, &moved.item_id, &moved.currency].map(|cell| text(cell));
            line(&[&entry[..], &place, &[moved.change, moved.after].map(number)].concat());
        }
    }
}

/// An object, whose lists and objects go into their cells as JSON.
impl Row for Value {
    fn headings(&self) -> Vec<&str> {
        self.as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str)).collect()
    }

    fn write_lines(&self, line: &mut dyn FnMut(&[Cow<'_, str>])) {
        let cells =
            self.as_object().into_iter().flat_map(|fields| fields.values()).map(|value| match value {
                Value::String(cell) => text(cell),
                Value::Null => "".into(),
                other => other.as_i64().map_or_else(|| other.to_string().into(), number),
            });
        line(&cells.collect::<Vec<_>>());
    }
}

/// An apostrophe keeps a spreadsheet from taking it for a formula, or for a number that it would change.
fn text(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r']);
    let is_digits = cell.bytes().all(|byte| byte.is_ascii_digit());
    let would_change =
        is_digits && (cell.len() > MAX_EXACT_DIGITS || (cell.len() > 1 && cell.starts_with('0')));
    if is_formula || would_change { format!("'{cell}").into() } else { cell.into() }
}

fn number(number: i64) -> Cow<'static, str> {
    let is_too_long = number.unsigned_abs() >= 10_u64.pow(MAX_EXACT_DIGITS as u32);
    format!("{}{number}", if is_too_long { "'" } else { "" }).into()
}

/// One file, written a page at a time.
pub struct Sheet {
    format: Format,
    is_empty: bool,
}

impl Sheet {
    pub fn new(format: Format) -> Self {
        Self { format, is_empty: true }
    }

    pub fn rows(&mut self, rows: &[impl Row]) -> Vec<u8> {
        const IN_MEMORY: &str = "writing to a Vec cannot fail";
        let Some(first) = rows.first() else { return Vec::new() };
        let (mut out, is_start) = (Vec::new(), std::mem::take(&mut self.is_empty));
        if self.format == Format::Json {
            for (index, row) in rows.iter().enumerate() {
                out.extend(if is_start && index == 0 { b"[\n" } else { b",\n" });
                serde_json::to_writer(&mut out, row).expect(IN_MEMORY);
            }
            return out;
        }
        // Without the mark, Excel reads UTF-8 as a local code page.
        out.extend(if is_start { "\u{feff}" } else { "" }.bytes());
        // Quoted, since some locales split cells at a semicolon, and what follows one could be a formula.
        let mut csv = csv::WriterBuilder::new()
            .flexible(true)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(out);
        if is_start {
            csv.write_record(first.headings()).expect(IN_MEMORY);
        }
        for row in rows {
            row.write_lines(&mut |cells| {
                csv.write_record(cells.iter().map(|cell| cell.as_bytes())).expect(IN_MEMORY)
            });
        }
        csv.into_inner().expect(IN_MEMORY)
    }

    pub fn end(self) -> Vec<u8> {
        match (self.format, self.is_empty) {
            (Format::Json, true) => "[]\n",
            (Format::Json, false) => "\n]\n",
            (Format::Csv, _) => "",
        }
        .into()
    }
}
