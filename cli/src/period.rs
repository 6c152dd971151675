//! Times on the command line.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

#[derive(clap::Args)]
pub struct Period {
    /// From this time on, such as 2027-01-03 or 2027-01-03T14:30+08:00. Without an offset it is UTC
    #[arg(long, value_parser = parse_time)]
    from: Option<i64>,
    /// Until just before this time. A date alone is the start of that day
    #[arg(long, value_parser = parse_time)]
    to: Option<i64>,
}

impl Period {
    pub fn start_ms(&self) -> i64 {
        self.from.unwrap_or(0)
    }

    /// 0 is no end.
    pub fn end_ms(&self) -> i64 {
        self.to.unwrap_or(0)
    }
}

fn parse_time(text: &str) -> Result<i64, &'static str> {
    let time = text.parse::<Timestamp>().or_else(|_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?));
    time.map(Timestamp::as_millisecond)
        .map_err(|_| "expected a date or a time, such as 2027-01-03 or 2027-01-03T14:30Z")
}

pub fn time(ms: i64) -> String {
    format!("{:.0}", Timestamp::from_millisecond(ms).unwrap_or_default())
}
