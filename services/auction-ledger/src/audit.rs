//! Recounts a live ledger as of one journal position, a page at a time.
//!
//! After each page the journal is read to its end. Whatever it shows to have changed since the start is
//! counted at the amount from before its first change, and the stored amount is passed over. The rest
//! has not changed, so it is counted as stored. Memory grows with the number of places.

use std::collections::{BTreeMap, HashSet};

use futures_util::future::try_join_all;
use nythros_proto::ledger::{AuditLine, AuditResponse};
use nythros_storage::{StreamId, decode};
use nythros_types::{Asset, Refusal, Stack};

use crate::{Ledger, equipment::Equipment, journal::MAX_PAGE_ENTRIES, market::Listing, parcels::Parcel};

const MAX_DAMAGED_NAMED: usize = 100;
/// The caller under which `lua/listing.lua` burns fees.
const FEES: &str = "ledger:fee";

/// What a place holds, or `None` if its record cannot be read.
type Contents = Option<Vec<(Asset, i64)>>;

#[derive(Default)]
struct Totals {
    minted: i128,
    burned: i128,
    fees: i128,
    held: i128,
}

struct Audit<'a> {
    ledger: &'a Ledger,
    replayed_to: StreamId,
    totals: BTreeMap<Asset, Totals>,
    counted: HashSet<Box<str>>,
    /// Counted from the journal, in places that the scan has yet to reach.
    changed: HashSet<(Box<str>, Asset)>,
    damaged: Vec<String>,
}

impl Ledger {
    /// `progress` is told the number of places counted so far.
    pub async fn recount(&self, progress: impl Fn(u64)) -> Result<AuditResponse, Refusal> {
        let supply = self.supply().await?;
        let mut audit = Audit {
            ledger: self,
            replayed_to: supply.position,
            totals: BTreeMap::new(),
            counted: HashSet::new(),
            changed: HashSet::new(),
            damaged: supply.damaged,
        };
        for ((caller, asset), turnover) in supply.by_caller {
            let totals = audit.totals.entry(asset).or_default();
            totals.minted += turnover.minted;
            totals.burned += turnover.burned;
            totals.fees += if caller == FEES { turnover.burned } else { 0 };
        }

        type Reader = fn(&str, &[u8]) -> Contents;
        let keys = &self.keys;
        let hashes: [(&str, &str, Reader); 4] = [
            ("balance", &keys.balances, read_balance),
            ("equipment", &keys.equipment, read_equipment),
            ("listing", &keys.listings, read_listing),
            ("parcel", &keys.parcels, read_parcel),
        ];
        for (place, key, read) in hashes {
            let mut cursor = Some(String::new());
            while let Some(at) = cursor {
                let (page, next) = self.shard.scan::<Vec<u8>>(key, &at).await?;
                audit
                    .count(
                        page.iter()
                            .map(|(field, value)| (format!("{place} {field}"), read(field, value)))
                            .collect(),
                    )
                    .await?;
                progress(audit.counted.len() as u64);
                cursor = Some(next).filter(|next| !next.is_empty());
            }
        }
        let mut cursor = Some(String::new());
        while let Some(at) = cursor {
            let (owners, next) = self.shard.scan_set(&keys.bag_owners, &at).await?;
            audit.count(try_join_all(owners.iter().map(|uid| self.read_bag(uid))).await?).await?;
            progress(audit.counted.len() as u64);
            cursor = Some(next).filter(|next| !next.is_empty());
        }
        Ok(audit.finish(supply.position.to_string()))
    }

    async fn read_bag(&self, uid: &str) -> Result<(String, Contents), Refusal> {
        let bag: BTreeMap<String, Vec<u8>> =
            self.shard.query(redis::cmd("HGETALL").arg(self.shard.key_of("bag", uid))).await?;
        Ok((format!("bag {uid}"), bag.iter().map(|(item, count)| holding(item, count)).collect()))
    }
}

impl Audit<'_> {
    async fn count(&mut self, page: Vec<(String, Contents)>) -> Result<(), Refusal> {
        self.replay().await?;
        for (place, contents) in page {
            // A scan may return a field twice.
            if !self.counted.insert(place.as_str().into()) {
                continue;
            }
            if contents.is_none() && self.damaged.len() < MAX_DAMAGED_NAMED {
                self.damaged.push(place.clone());
            }
            for (asset, amount) in contents.into_iter().flatten() {
                if !self.changed.contains(&(place.as_str().into(), asset.clone())) {
                    self.totals.entry(asset).or_default().held += i128::from(amount);
                }
            }
        }
        Ok(())
    }

    async fn replay(&mut self) -> Result<(), Refusal> {
        let Some((end, _)) = self.ledger.journal_page(None, 1, true).await?.pop() else { return Ok(()) };
        loop {
            let entries = self.ledger.journal_page(Some(self.replayed_to), MAX_PAGE_ENTRIES, false).await?;
            if self.ledger.trimmed_before().await? > Some(self.replayed_to) {
                return Err(Refusal::not_done("the journal was trimmed past the audit; run it again"));
            }
            let reached_end = entries.last().is_none_or(|(position, _)| *position >= end);
            for (position, entry) in entries {
                self.replayed_to = position;
                for moved in entry.movements {
                    let place: Box<str> = match moved.asset {
                        Asset::Money(_) if moved.place == "balance" => {
                            format!("balance {} {}", moved.holder, moved.asset).into()
                        }
                        // A bid is stored in its listing's record.
                        _ if moved.place == "bid" => format!("listing {}", moved.holder).into(),
                        _ => format!("{} {}", moved.place, moved.holder).into(),
                    };
                    if !self.counted.contains(&place) && self.changed.insert((place, moved.asset.clone())) {
                        self.totals.entry(moved.asset).or_default().held +=
                            i128::from(moved.after - moved.change);
                    }
                }
            }
            if reached_end {
                return Ok(());
            }
        }
    }

    fn finish(self, position: String) -> AuditResponse {
        let line = |(asset, Totals { minted, burned, fees, held }): (Asset, Totals)| {
            let (item_id, currency) = asset.into_fields();
            let balanced = minted - burned == held;
            AuditLine {
                item_id,
                currency,
                minted: minted.to_string(),
                burned: burned.to_string(),
                fees: fees.to_string(),
                held: held.to_string(),
                balanced,
            }
        };
        let lines: Vec<AuditLine> = self.totals.into_iter().map(line).collect();
        let balanced = self.damaged.is_empty() && lines.iter().all(|line| line.balanced);
        AuditResponse {
            places_counted: self.counted.len() as u64,
            finished: true,
            position,
            lines,
            damaged: self.damaged,
            balanced,
        }
    }
}

fn holding(asset: &str, amount: &[u8]) -> Option<(Asset, i64)> {
    let amount = str::from_utf8(amount).ok()?.parse().ok().filter(|amount| *amount >= 0)?;
    Some((asset.to_owned().try_into().ok()?, amount))
}

fn read_balance(field: &str, amount: &[u8]) -> Contents {
    Some(vec![holding(field.split_once(' ')?.1, amount)?])
}

fn read_equipment(_uid: &str, packed: &[u8]) -> Contents {
    let Equipment { weapon, armor, accessory, .. } = decode(packed).ok()?;
    [weapon, armor, accessory]
        .iter()
        .filter(|item| !item.is_empty())
        .map(|item| holding(item, b"1"))
        .collect()
}

fn read_listing(_id: &str, packed: &[u8]) -> Contents {
    let listing: Listing = decode(packed).ok()?;
    let bid = listing.bid.map(|bid| (Asset::Money(listing.currency), bid));
    Some([(Asset::Item(listing.item), listing.count)].into_iter().chain(bid).collect())
}

fn read_parcel(_id: &str, packed: &[u8]) -> Contents {
    Some(
        decode::<Parcel>(packed)
            .ok()?
            .contents
            .into_iter()
            .map(|Stack(asset, count)| (asset, count.get()))
            .collect(),
    )
}
