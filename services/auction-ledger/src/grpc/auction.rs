use nythros_proto::auction::{auction_service_server::AuctionService, *};
use nythros_serving::{Reply, reply, split};
use nythros_types::{Amount, AuctionId, ContentId};
use tonic::Request;

use crate::{Ledger, market::Listing};

#[tonic::async_trait]
impl AuctionService for Ledger {
    async fn sell(&self, request: Request<SellRequest>) -> Reply<SellResponse> {
        let (caller, request) = split(request)?;
        let (seller, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let listing = Listing {
            seller,
            item: ContentId::parse("item_id", request.item_id)?,
            count: Amount::parse("count", request.count)?,
            price: Amount::parse("price", request.price)?,
            currency: ContentId::currency(request.currency)?,
            listed: 0,
        };
        reply(SellResponse { auction_id: self.list(name, &listing).await?.into() })
    }

    async fn buy(&self, request: Request<BuyRequest>) -> Reply<BuyResponse> {
        let (caller, request) = split(request)?;
        let (buyer, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let id = AuctionId::parse("auction_id", request.auction_id)?;
        let (currency, price) =
            (ContentId::currency(request.currency)?, Amount::parse("price", request.price)?);
        reply(BuyResponse { mail_id: self.purchase(name, &buyer, &id, &currency, price).await?.into() })
    }

    async fn cancel(&self, request: Request<CancelRequest>) -> Reply<CancelResponse> {
        let (caller, request) = split(request)?;
        let (seller, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let id = AuctionId::parse("auction_id", request.auction_id)?;
        reply(CancelResponse { mail_id: self.take_down(name, &seller, &id).await?.into() })
    }

    async fn get_listing(&self, request: Request<GetListingRequest>) -> Reply<GetListingResponse> {
        let listing = self.listing(&AuctionId::parse("auction_id", request.into_inner().auction_id)?).await?;
        reply(GetListingResponse {
            seller_uid: listing.seller.into(),
            item_id: listing.item.into(),
            count: listing.count.get(),
            price: listing.price.get(),
            currency: listing.currency.into(),
            listed_at_ms: listing.listed,
        })
    }
}
