//! Times that come round by the clocks of one zone.

use std::ops::Range;

use jiff::{
    Span, Timestamp,
    civil::{Date, Time, Weekday},
    tz::TimeZone,
};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct Schedule {
    every: Unit,
    on: Weekday,
    at: Time,
    zone: TimeZone,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Unit {
    Day,
    Week,
    Month,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    every: Unit,
    on: Option<String>,
    at: Option<toml::Value>,
    zone: Option<String>,
}

impl TryFrom<Written> for Schedule {
    type Error = String;

    fn try_from(Written { every, on, at, zone }: Written) -> Result<Self, String> {
        let on = match on {
            None => Weekday::Monday,
            Some(_) if every != Unit::Week => return Err("only a weekly schedule has `on`".to_owned()),
            Some(day) => (jiff::fmt::strtime::parse("%A", &day).ok().and_then(|parsed| parsed.weekday()))
                .ok_or(format!("`on` must be a day such as \"monday\", not `{day}`"))?,
        };
        // TOML has times of its own, without quotes.
        let at = at.map_or("0:00".to_owned(), |at| at.as_str().map_or_else(|| at.to_string(), String::from));
        let at = (Time::strptime("%H:%M", &at).or_else(|_| Time::strptime("%H:%M:%S", &at)))
            .map_err(|_| format!("`at` must be a time of day such as \"05:00\", not `{at}`"))?;
        let zone = zone.unwrap_or("UTC".to_owned());
        let zone = TimeZone::get(&zone)
            .map_err(|_| format!("unknown time zone `{zone}`: use a name such as \"Asia/Shanghai\""))?;
        Ok(Self { every, on, at, zone })
    }
}

impl Schedule {
    /// From the last time that it came round to the next, in Unix milliseconds. A time that the clocks skip
    /// comes as much later as they skip, and one that they repeat comes the first time.
    pub fn period(&self, now_ms: i64) -> Range<i64> {
        let today = self.zone.to_datetime(Timestamp::from_millisecond(now_ms).unwrap_or_default()).date();
        let (mut day, step) = match self.every {
            Unit::Day => (today, Span::new().days(1)),
            Unit::Week => (today - Span::new().days(today.weekday().since(self.on)), Span::new().weeks(1)),
            Unit::Month => (today.first_of_month(), Span::new().months(1)),
        };
        while self.moment_on(day) > now_ms {
            day -= step;
        }
        while self.moment_on(day + step) <= now_ms {
            day += step;
        }
        self.moment_on(day)..self.moment_on(day + step)
    }

    fn moment_on(&self, day: Date) -> i64 {
        let moment = self.zone.to_timestamp(day.to_datetime(self.at));
        moment.expect("the clock is far from the year 9999").as_millisecond()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schedule(fields: &str) -> Schedule {
        toml::from_str(&fields.replace(", ", "\n")).unwrap()
    }

    fn ms(time: &str) -> i64 {
        format!("{time}Z").parse::<Timestamp>().unwrap().as_millisecond()
    }

    #[test]
    fn periods_follow_the_local_clock() {
        let five = "every = 'day', at = '5:00', zone = 'Europe/Berlin'";
        let skipped_or_repeated = "every = 'day', at = 02:30:00, zone = 'europe/berlin'";
        let weekly = "every = 'week', on = 'Sunday', at = '23:00', zone = 'America/New_York'";
        for (fields, now, start, end) in [
            (five, "2027-03-28T02:59", "2027-03-27T04:00", "2027-03-28T03:00"),
            (five, "2027-03-28T03:00", "2027-03-28T03:00", "2027-03-29T03:00"),
            (five, "2027-10-31T03:30", "2027-10-30T03:00", "2027-10-31T04:00"),
            (skipped_or_repeated, "2027-03-28T01:15", "2027-03-27T01:30", "2027-03-28T01:30"),
            (skipped_or_repeated, "2027-10-31T01:15", "2027-10-31T00:30", "2027-11-01T01:30"),
            (weekly, "2027-03-14T12:00", "2027-03-08T04:00", "2027-03-15T03:00"),
            ("every = 'week'", "2027-01-03T23:59", "2026-12-28T00:00", "2027-01-04T00:00"),
            (
                "every = 'month', zone = 'Asia/Shanghai'",
                "2028-02-29T15:59",
                "2028-01-31T16:00",
                "2028-02-29T16:00",
            ),
        ] {
            assert_eq!(schedule(fields).period(ms(now)), ms(start)..ms(end), "{fields} at {now}");
        }
    }

    #[test]
    fn periods_tile_the_year_in_awkward_zones() {
        for zone in ["America/Santiago", "Australia/Lord_Howe", "America/Nuuk", "Pacific/Apia", "Asia/Beirut"]
        {
            for at in ["00:00", "02:15", "23:30"] {
                let daily = schedule(&format!("every = 'day', at = '{at}', zone = '{zone}'"));
                for year in ["2011-06-01T00:00", "2027-01-01T00:00"] {
                    let mut period = daily.period(ms(year));
                    for _ in 0..366 {
                        assert_eq!(daily.period(period.end - 1), period);
                        let next = daily.period(period.end);
                        assert!(
                            next.start == period.end && next.end - next.start >= 23 * 3_600_000,
                            "{zone} {at}"
                        );
                        period = next;
                    }
                }
            }
        }
    }
}
