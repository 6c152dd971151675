//! The pushes that a committed change causes.

use nythros_once::News;
use nythros_serving::Herald;
use nythros_storage::decode;
use nythros_types::Refusal;
use serde::{Deserialize, Serialize};

use crate::journal::Entry;

#[derive(Serialize)]
struct Changed<'a> {
    position: &'a str,
    previous: &'a str,
    kind: &'a str,
    movements: Vec<Moved<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Moved<'a> {
    place: &'a str,
    item_id: &'a str,
    change: i64,
    after: i64,
}

/// As `notify` in `listing.lua` lists it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AuctionNotice {
    #[serde(skip_serializing)]
    uid: String,
    r#type: String,
    auction_id: String,
    item_id: String,
    count: i64,
    price: i64,
    currency: String,
}

/// The news is the entry's position, the entry, and perhaps the market's notices.
pub fn announce(herald: &Herald, news: News) -> Result<(), Refusal> {
    let [position, entry, notices @ ..] = news.as_slice() else { return Ok(()) };
    let (position, entry) = (String::from_utf8_lossy(position), decode::<Entry>(entry)?);
    for (uid, previous) in entry.players.iter().zip(&entry.previous) {
        let own = entry.movements.iter().filter(|moved| moved.player() == Some(uid));
        let movements = own.map(|moved| Moved {
            place: &moved.place,
            item_id: moved.asset.id().as_str(),
            change: moved.change,
            after: moved.after,
        });
        let changed =
            Changed { position: &position, previous, kind: &entry.kind, movements: movements.collect() };
        herald.tell(uid, "economy:changed", &changed);
    }
    for packed in notices {
        for notice in decode::<Vec<AuctionNotice>>(packed)? {
            herald.tell(&notice.uid, "auction:notify", &notice);
        }
    }
    Ok(())
}
