use nythros_content::ListingSeconds;
use nythros_once::OpName;
use nythros_proto::auction::{auction_service_server::AuctionService, *};
use nythros_serving::{Reply, reply, split};
use nythros_types::{Amount, AuctionId, ContentId, PlayerId, Refusal, page_size};
use tonic::Request;

use crate::{
    Ledger,
    journal::Reason,
    market::{Offer, PAUSED, Scope, View},
};

const DEFAULT_PAGE_ROWS: u32 = 50;
const MAX_PAGE_ROWS: u32 = 1_000;

#[tonic::async_trait]
impl AuctionService for Ledger {
    async fn sell(&self, request: Request<SellRequest>) -> Reply<SellResponse> {
        let (caller, request) = split(request)?;
        let (seller, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let (takes_bids, price) = (request.starting_bid != 0, request.price);
        let offer = Offer {
            seller,
            item: ContentId::parse("item_id", request.item_id)?,
            count: Amount::parse("count", request.count)?,
            price: (price != 0 || !takes_bids).then(|| Amount::parse("price", price)).transpose()?,
            min_bid: takes_bids.then(|| Amount::parse("starting_bid", request.starting_bid)).transpose()?,
            currency: ContentId::currency(request.currency)?,
        };
        if offer.price.is_some() && offer.min_bid > offer.price {
            return Err(Refusal::invalid("starting_bid must not be above price").into());
        }
        let seconds = (request.seconds != 0).then(|| ListingSeconds::try_from(request.seconds));
        let seconds = seconds.transpose().map_err(Refusal::invalid)?;
        reply(SellResponse { auction_id: self.list(name, offer, seconds).await?.into() })
    }

    async fn buy(&self, request: Request<BuyRequest>) -> Reply<BuyResponse> {
        let (caller, request) = split(request)?;
        let (buyer, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let id = AuctionId::parse("auction_id", request.auction_id)?;
        let tender =
            (buyer, id, ContentId::currency(request.currency)?, Amount::parse("price", request.price)?);
        reply(BuyResponse { mail_id: self.purchase(name, tender).await?.into() })
    }

    async fn bid(&self, request: Request<BidRequest>) -> Reply<BidResponse> {
        let (caller, request) = split(request)?;
        let (bidder, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let id = AuctionId::parse("auction_id", request.auction_id)?;
        let tender =
            (bidder, id, ContentId::currency(request.currency)?, Amount::parse("amount", request.amount)?);
        let (ends_at_ms, mail_id) = self.place_bid(name, tender).await?;
        reply(BidResponse { ends_at_ms, mail_id })
    }

    async fn cancel(&self, request: Request<CancelRequest>) -> Reply<CancelResponse> {
        let (caller, request) = split(request)?;
        let (seller, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let id = AuctionId::parse("auction_id", request.auction_id)?;
        reply(CancelResponse { mail_id: self.unlist(name, &seller, &id).await?.into() })
    }

    async fn get_listing(&self, request: Request<GetListingRequest>) -> Reply<GetListingResponse> {
        let id = AuctionId::parse("auction_id", request.into_inner().auction_id)?;
        reply(GetListingResponse { listing: Some(self.listing(&id).await?.describe(id.into())) })
    }

    async fn browse(&self, request: Request<BrowseRequest>) -> Reply<BrowseResponse> {
        let BrowseRequest { item_id, category, order, descending, currency, cursor, limit } =
            request.into_inner();
        let scope = match (item_id.is_empty(), category.is_empty()) {
            (true, true) => Scope::All,
            (false, true) => Scope::Item(ContentId::parse("item_id", item_id)?),
            (true, false) => Scope::Category(ContentId::parse("category", category)?),
            (false, false) => return Err(Refusal::invalid("item_id and category exclude each other").into()),
        };
        let currency = match order.as_str() {
            "" | "price" => Some(ContentId::currency(currency)?),
            "ending" if currency.is_empty() => None,
            "ending" => return Err(Refusal::invalid("currency applies only to the order by price").into()),
            _ => return Err(Refusal::invalid("order must be price or ending").into()),
        };
        let (view, limit) = (View::new(scope, currency, descending), rows_per_page(limit)?);
        let ((listings, next_cursor), paused) =
            tokio::try_join!(self.page(&view, true, &cursor, limit), self.is_paused())?;
        reply(BrowseResponse { listings, next_cursor, paused })
    }

    async fn list_own(&self, request: Request<ListOwnRequest>) -> Reply<ListOwnResponse> {
        let ListOwnRequest { uid, bids, cursor, limit } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        let view = View::new(if bids { Scope::Bidder(uid) } else { Scope::Seller(uid) }, None, false);
        let (listings, next_cursor) = self.page(&view, false, &cursor, rows_per_page(limit)?).await?;
        reply(ListOwnResponse { listings, next_cursor })
    }

    async fn list_sales(&self, request: Request<ListSalesRequest>) -> Reply<ListSalesResponse> {
        let ListSalesRequest { item_id, limit } = request.into_inner();
        reply(ListSalesResponse {
            sales: self.sales(&ContentId::parse("item_id", item_id)?, rows_per_page(limit)?).await?,
        })
    }

    async fn take_down(&self, request: Request<TakeDownRequest>) -> Reply<TakeDownResponse> {
        let (caller, TakeDownRequest { op_key, auction_id, confiscate, reason }) = split(request)?;
        let name = OpName::parse(&caller.name, &op_key, self.retention)?;
        self.remove_listing(
            name,
            &AuctionId::parse("auction_id", auction_id)?,
            confiscate,
            Reason::parse(reason)?,
        )
        .await?;
        reply(TakeDownResponse {})
    }

    async fn set_paused(&self, request: Request<SetPausedRequest>) -> Reply<SetPausedResponse> {
        self.freeze(PAUSED, request.into_inner().paused).await?;
        reply(SetPausedResponse {})
    }
}

fn rows_per_page(limit: u32) -> Result<u32, Refusal> {
    page_size(limit, DEFAULT_PAGE_ROWS, MAX_PAGE_ROWS)
}
