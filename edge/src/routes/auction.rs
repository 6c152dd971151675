use nythros_proto::auction::{auction_service_client::AuctionServiceClient, *};

use super::{Answer, actions, after_pushes, done, op_key, paging, settled, unless_zero};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(
    Sell = "sell",
    Buy = "buy",
    Bid = "bid",
    Cancel = "cancel",
    Get = "get",
    Browse = "browse",
    Mine = "mine",
    Bids = "bids",
    Sales = "sales"
);

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut market, uid) =
        (AuctionServiceClient::new(connection.edge.ledger.clone()), connection.uid.clone());
    let (reply, currency) = (done(&format!("auction:{}", action.name())), fields.text_or_empty("currency")?);
    let named = || fields.text("auctionId");
    Ok(Some(match action {
        Action::Sell => {
            let starting_bid = fields.optional_int("startingBid")?;
            let request = SellRequest {
                op_key: op_key(fields)?,
                uid,
                item_id: fields.text("itemId")?,
                count: fields.int("count")?,
                price: if starting_bid.is_some() {
                    fields.optional_int("price")?.unwrap_or(0)
                } else {
                    fields.int("price")?
                },
                currency,
                starting_bid: starting_bid.unwrap_or(0),
                seconds: fields.count_or_zero("seconds")?,
            };
            reply.with("auctionId", settled!(market.sell(request)).auction_id)
        }
        Action::Buy => {
            let request = BuyRequest {
                op_key: op_key(fields)?,
                uid,
                auction_id: named()?,
                price: fields.int("price")?,
                currency,
            };
            return after_mail(connection, reply, settled!(market.buy(request)).mail_id).await;
        }
        Action::Bid => {
            let request = BidRequest {
                op_key: op_key(fields)?,
                uid,
                auction_id: named()?,
                amount: fields.int("amount")?,
                currency,
            };
            match settled!(market.bid(request)) {
                BidResponse { ends_at_ms: 0, mail_id } => {
                    return after_mail(connection, reply, mail_id).await;
                }
                BidResponse { ends_at_ms, .. } => reply.with("endsAt", ends_at_ms),
            }
        }
        Action::Cancel => {
            let request = CancelRequest { op_key: op_key(fields)?, uid, auction_id: named()? };
            return after_mail(connection, reply, settled!(market.cancel(request)).mail_id).await;
        }
        Action::Get => {
            let found = market.get_listing(GetListingRequest { auction_id: named()? }).await?.into_inner();
            reply.with("listing", found.listing.map(listing))
        }
        Action::Browse => {
            let (cursor, limit) = paging(fields)?;
            let request = BrowseRequest {
                item_id: fields.text_or_empty("itemId")?,
                category: fields.text_or_empty("category")?,
                order: fields.text_or_empty("order")?,
                descending: fields.switch("descending")?,
                currency,
                cursor,
                limit,
            };
            let page = market.browse(request).await?.into_inner();
            with_listings(reply.with("paused", page.paused), page.listings, page.next_cursor)
        }
        Action::Mine | Action::Bids => {
            let ((cursor, limit), bids) = (paging(fields)?, matches!(action, Action::Bids));
            let page = market.list_own(ListOwnRequest { uid, bids, cursor, limit }).await?.into_inner();
            with_listings(reply, page.listings, page.next_cursor)
        }
        Action::Sales => {
            let request =
                ListSalesRequest { item_id: fields.text("itemId")?, limit: fields.count_or_zero("limit")? };
            let sale = |Sale { sold_at_ms, count, price, currency }| {
                Fields::default()
                    .with("soldAt", sold_at_ms)
                    .with("count", count)
                    .with("price", price)
                    .with("currency", currency)
            };
            reply.with(
                "sales",
                Value::list(market.list_sales(request).await?.into_inner().sales.into_iter().map(sale)),
            )
        }
    }))
}

/// Lets `mail:new` arrive before the reply.
async fn after_mail(connection: &Connection, reply: Frame, mail_id: String) -> Answer {
    after_pushes(connection, reply.with_some("mailId", (!connection.is_on_map_line()).then_some(mail_id)))
        .await
}

fn with_listings(reply: Frame, listings: Vec<Listing>, next_cursor: String) -> Frame {
    reply
        .with("listings", Value::list(listings.into_iter().map(listing)))
        .with_filled("nextCursor", next_cursor)
}

fn listing(listing: Listing) -> Fields {
    Fields::default()
        .with("auctionId", listing.auction_id)
        .with("sellerUid", listing.seller_uid)
        .with("itemId", listing.item_id)
        .with("count", listing.count)
        .with("currency", listing.currency)
        .with_some("price", unless_zero(listing.price))
        .with_some("minBid", unless_zero(listing.min_bid))
        .with_some("bid", unless_zero(listing.bid))
        .with_filled("bidderUid", listing.bidder_uid)
        .with("listedAt", listing.listed_at_ms)
        .with("endsAt", listing.ends_at_ms)
}
