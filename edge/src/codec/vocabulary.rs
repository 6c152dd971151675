//! The map line's frame and key codes, from `protocol/vocabulary.tsv`.

use std::{collections::HashMap, sync::LazyLock};

/// The names of one kind. Codes count from 1, in the order of the file.
struct Table {
    names: Vec<&'static str>,
    codes: HashMap<&'static str, u8>,
}

static FRAMES: LazyLock<Table> = LazyLock::new(|| Table::of("frame"));
static KEYS: LazyLock<Table> = LazyLock::new(|| Table::of("key"));

/// The CRC-32 of both tables as compact JSON.
pub static MANIFEST_VERSION: LazyLock<u32> =
    LazyLock::new(|| crc32fast::hash(format!("[{{{}}},{{{}}}]", FRAMES.json(), KEYS.json()).as_bytes()));

impl Table {
    fn of(kind: &str) -> Self {
        let rows = include_str!("../../../protocol/vocabulary.tsv")
            .lines()
            .filter_map(|line| line.strip_prefix(kind)?.rsplit_once('\t'));
        let names: Vec<&str> = rows.map(|(_code, name)| name).collect();
        Self { codes: names.iter().copied().zip(1..).collect(), names }
    }

    fn name(&self, code: usize) -> Option<&'static str> {
        self.names.get(code.checked_sub(1)?).copied()
    }

    fn json(&self) -> String {
        self.names
            .iter()
            .zip(1..)
            .map(|(name, code)| format!("\"{name}\":{code}"))
            .collect::<Vec<_>>()
            .join(",")
    }
}

pub fn frame_name(code: u8) -> Option<&'static str> {
    FRAMES.name(code.into())
}

pub fn frame_code(name: &str) -> Option<u8> {
    FRAMES.codes.get(name).copied()
}

pub fn key_name(code: u16) -> Option<&'static str> {
    KEYS.name(code.into())
}

pub fn key_code(name: &str) -> Option<u16> {
    KEYS.codes.get(name).copied().map(Into::into)
}
