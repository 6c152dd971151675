//! The game's content, from one TOML file.
//!
//! - `file` is the file's shape, a module for each subject. `located` keeps the place of each id for messages.
//! - `schedule` is when quests start over and seasons close.
//! - `check` finds what the shape cannot: unknown and repeated ids, empty chains, numbers out of range.

mod check;
mod file;
mod located;
mod schedule;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, anyhow};
pub use file::*;
pub use located::Located;
use nythros_types::{Asset, ContentId, Stack};
pub use schedule::Schedule;

/// The content that is used when no file is named.
pub const EXAMPLE: &str = include_str!("../../../content/example.toml");

/// Which content a process runs.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Content")]
pub struct ContentConfig {
    /// The content file [default: the built-in example]
    #[arg(long, env = "NYTHROS_CONTENT")]
    pub content: Option<PathBuf>,
}

impl ContentConfig {
    /// Loads the content. The error is one line, naming the first problem.
    pub fn load(&self) -> anyhow::Result<Arc<Content>> {
        let (name, text) = match &self.content {
            Some(path) => (path.display().to_string(), read(path)?),
            None => ("the built-in content".to_owned(), EXAMPLE.to_owned()),
        };
        Content::parse(&text).map(Arc::new).map_err(|problems| match problems.len() - 1 {
            0 => anyhow!("{name}, {}", problems[0]),
            more => anyhow!("{name}, {} (and {more} more, which `nythros check-content` lists)", problems[0]),
        })
    }
}

pub fn read(path: &Path) -> anyhow::Result<String> {
    std::fs::read_to_string(path)
        .with_context(|| format!("cannot read the content file {} as UTF-8 text", path.display()))
}

/// One thing wrong with a content file.
#[derive(Debug, PartialEq, Eq)]
pub struct Problem {
    pub line: usize,
    pub message: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}

/// Things of one kind, in the order of the file and by id.
pub struct Catalog<T> {
    entries: Vec<T>,
    positions: HashMap<String, usize>,
}

impl<T> Catalog<T> {
    fn new<I: std::fmt::Display>(entries: Vec<T>, id: fn(&T) -> &I) -> Self {
        let positions =
            entries.iter().enumerate().map(|(position, entry)| (id(entry).to_string(), position)).collect();
        Self { entries, positions }
    }

    pub fn get(&self, id: impl AsRef<str>) -> Option<&T> {
        self.positions.get(id.as_ref()).map(|position| &self.entries[*position])
    }

    pub fn all(&self) -> &[T] {
        &self.entries
    }
}

/// Checked content: every id that it refers to exists.
pub struct Content {
    pub player: Player,
    pub currencies: Catalog<Currency>,
    pub items: Catalog<Item>,
    pub drop_tables: Catalog<DropTable>,
    pub monsters: Catalog<Monster>,
    pub npcs: Catalog<Npc>,
    pub maps: Catalog<Map>,
    pub quests: Catalog<Quest>,
    pub chains: Catalog<Chain>,
    pub boards: Catalog<Board>,
    pub market: Market,
    pub filter: Filter,
}

impl Content {
    /// Parses and checks a file's text. The problems are never empty, and come in the order of their lines.
    pub fn parse(text: &str) -> Result<Self, Vec<Problem>> {
        let problem = |(offset, message): (usize, String)| Problem {
            line: text.as_bytes()[..offset.min(text.len())].iter().filter(|byte| **byte == b'\n').count() + 1,
            message,
        };
        if text.trim().is_empty() {
            return Err(vec![problem((0, "the file is empty".to_owned()))]);
        }
        let file: File = toml::from_str(text).map_err(|error| {
            vec![problem((error.span().map_or(0, |span| span.start), error.message().replace('\n', "; ")))]
        })?;
        let content = Self {
            player: file.player,
            filter: file.filter,
            market: file.market,
            boards: Catalog::new(file.board, |entry| &entry.id),
            currencies: Catalog::new(file.currency, |entry| &entry.id),
            items: Catalog::new(file.item, |entry| &entry.id),
            drop_tables: Catalog::new(file.drop_table, |entry| &entry.id),
            monsters: Catalog::new(file.monster, |entry| &entry.id),
            npcs: Catalog::new(file.npc, |entry| &entry.id),
            maps: Catalog::new(file.map, |entry| &entry.id),
            quests: Catalog::new(file.quest, |entry| &entry.id),
            chains: Catalog::new(file.chain, |entry| &entry.id),
        };
        let problems = check::problems(&content);
        if problems.is_empty() { Ok(content) } else { Err(problems.into_iter().map(problem).collect()) }
    }

    pub fn has_currency(&self, id: &ContentId) -> bool {
        self.currencies.get(id).is_some() || *id == ContentId::default_currency()
    }

    pub fn has(&self, asset: &Asset) -> bool {
        match asset {
            Asset::Money(id) => self.has_currency(id),
            Asset::Item(id) => self.items.get(id).is_some(),
        }
    }

    /// What an id in a drop table or a reward stands for. Items and currencies never share an id.
    pub fn asset(&self, id: &ContentId) -> Asset {
        if self.has_currency(id) { Asset::Money(id.clone()) } else { Asset::Item(id.clone()) }
    }

    /// What the file no longer has can be traded.
    pub fn is_tradable(&self, asset: &Asset) -> bool {
        match asset {
            Asset::Money(id) => self.currencies.get(id).is_none_or(|currency| currency.tradable),
            Asset::Item(id) => self.items.get(id).is_none_or(|item| item.tradable),
        }
    }

    pub fn stacks(&self, rewards: &[Reward]) -> Vec<Stack> {
        rewards.iter().map(|reward| Stack(self.asset(&reward.item), reward.count)).collect()
    }
}
