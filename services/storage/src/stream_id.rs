use std::{fmt, str::FromStr};

use redis::{FromRedisValue, ParsingError, Value};

/// A position in a Redis Stream. The default comes before every entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId {
    /// When the entry was added, in Unix milliseconds.
    pub ms: i64,
    pub sequence: u64,
}

impl FromStr for StreamId {
    type Err = ParsingError;

    fn from_str(text: &str) -> Result<Self, ParsingError> {
        let parse = |(ms, sequence): (&str, &str)| {
            Some(Self { ms: ms.parse().ok()?, sequence: sequence.parse().ok()? })
        };
        text.split_once('-').and_then(parse).ok_or_else(|| "not a stream id".into())
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.ms, self.sequence)
    }
}

impl FromRedisValue for StreamId {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        String::from_redis_value(value)?.parse()
    }
}
