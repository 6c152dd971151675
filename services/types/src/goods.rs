//! Money and items.

use std::fmt;

use nythros_proto::goods as proto;
use serde::{Deserialize, Serialize};

use crate::{ContentId, Refusal};

/// The most stacks in one grant, mail or reward.
pub const MAX_STACKS: usize = 100;

/// A whole number from 1 to 2^53 - 1, which Lua and JavaScript both hold exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Amount(i64);

impl Amount {
    pub const ONE: Self = Self(1);
    pub const MAX: i64 = (1 << 53) - 1;

    pub fn parse(field: &str, value: i64) -> Result<Self, Refusal> {
        if (1..=Self::MAX).contains(&value) {
            Ok(Self(value))
        } else {
            Err(Refusal::invalid(format!("{field} must be a whole number from 1 to {}", Self::MAX)))
        }
    }

    pub fn get(self) -> i64 {
        self.0
    }
}

impl TryFrom<i64> for Amount {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        Self::parse("an amount", value).map_err(|refusal| refusal.message.into_owned())
    }
}

/// A kind of value. Stored as the item's id, or as `$` and the currency's id.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Asset {
    Money(ContentId),
    Item(ContentId),
}

impl Asset {
    pub fn id(&self) -> &ContentId {
        let (Self::Money(id) | Self::Item(id)) = self;
        id
    }

    pub fn times(self, count: i64) -> proto::Stack {
        let (item_id, currency) = self.into_fields();
        proto::Stack { item_id, currency, count }
    }

    /// The `item_id` and `currency` fields of a message, one of which is empty.
    pub fn into_fields(self) -> (String, String) {
        match self {
            Self::Item(id) => (id.into(), String::new()),
            Self::Money(id) => (String::new(), id.into()),
        }
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Money(id) => write!(formatter, "${id}"),
            Self::Item(id) => write!(formatter, "{id}"),
        }
    }
}

impl From<Asset> for String {
    fn from(asset: Asset) -> String {
        asset.to_string()
    }
}

impl TryFrom<String> for Asset {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.strip_prefix('$') {
            Some(currency) => currency.to_owned().try_into().map(Self::Money),
            None => text.try_into().map(Self::Item),
        }
    }
}

/// So much of one asset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack(pub Asset, pub Amount);

impl Stack {
    /// Checks a list of stacks, adding up those of one asset.
    pub fn parse_list(field: &str, stacks: Vec<proto::Stack>) -> Result<Vec<Self>, Refusal> {
        if stacks.len() > MAX_STACKS {
            return Err(Refusal::invalid(format!("{field} may hold at most {MAX_STACKS} entries")));
        }
        let mut merged: Vec<Self> = Vec::with_capacity(stacks.len());
        for stack in stacks {
            let asset = match (stack.item_id.is_empty(), stack.currency.is_empty()) {
                (false, true) => Asset::Item(ContentId::parse("item_id", stack.item_id)?),
                (true, false) => Asset::Money(ContentId::currency(stack.currency)?),
                _ => {
                    return Err(Refusal::invalid(format!(
                        "each of {field} needs either item_id or currency"
                    )));
                }
            };
            let count = Amount::parse("count", stack.count)?;
            match merged.iter_mut().find(|earlier| earlier.0 == asset) {
                Some(earlier) => earlier.1 = Amount::parse("the total count", earlier.1.0 + count.0)?,
                None => merged.push(Self(asset, count)),
            }
        }
        Ok(merged)
    }

    pub fn to_protos(stacks: impl IntoIterator<Item = Self>) -> Vec<proto::Stack> {
        stacks.into_iter().map(Into::into).collect()
    }
}

impl From<Stack> for proto::Stack {
    fn from(Stack(asset, count): Stack) -> Self {
        asset.times(count.0)
    }
}

/// Where equipment is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Weapon,
    Armor,
    Accessory,
}

impl Slot {
    pub fn name(self) -> &'static str {
        match self {
            Self::Weapon => "weapon",
            Self::Armor => "armor",
            Self::Accessory => "accessory",
        }
    }

    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let named = [Self::Weapon, Self::Armor, Self::Accessory].into_iter().find(|slot| slot.name() == text);
        named.ok_or(Refusal::invalid("slot must be weapon, armor or accessory"))
    }
}
