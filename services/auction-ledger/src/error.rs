nythros_types::refusals! {
    LedgerError {
        InsufficientBalance = (FailedPrecondition, "insufficient_balance", "the balance is too low"),
        InsufficientItems = (FailedPrecondition, "insufficient_items", "there are too few in the bag"),
        Overflow = (OutOfRange, "overflow", "a balance or count would pass 2^53 - 1"),
        UnknownItem = (InvalidArgument, "unknown_item", "the content file has no such item"),
        UnknownCurrency = (InvalidArgument, "unknown_currency", "the content file has no such currency"),
        SelfTransfer = (InvalidArgument, "self_transfer", "from_uid and to_uid are the same player"),
        NotTradable = (FailedPrecondition, "not_tradable", "this cannot pass between players"),
        TradingFrozen = (PermissionDenied, "trading_frozen", "the player's trading is frozen"),
        NotEquipment = (InvalidArgument, "not_equipment", "this item cannot be worn"),
        SlotEmpty = (FailedPrecondition, "slot_empty", "nothing is worn in this slot"),

        MarketPaused = (FailedPrecondition, "market_paused", "the market is paused"),
        SellerFrozen = (FailedPrecondition, "seller_frozen", "the seller cannot trade now"),
        NoListing = (NotFound, "no_listing", "the listing is sold, ended or unknown"),
        NotOwnListing = (NotFound, "not_found", "this player has no such listing"),
        SelfPurchase = (FailedPrecondition, "self_purchase", "the buyer is the seller"),
        PriceMismatch = (FailedPrecondition, "price_mismatch", "the price or currency is not the listed one"),
        TooManyListings = (ResourceExhausted, "too_many_listings", "the seller has reached the limit on open listings"),
        NoBidding = (FailedPrecondition, "no_bidding", "the listing takes no bids"),
        BidTooLow = (FailedPrecondition, "bid_too_low", "the bid must pass the last, and be at least"),
        HasBids = (FailedPrecondition, "has_bids", "a listing with a bid cannot be cancelled"),

        RecipientFrozen = (FailedPrecondition, "recipient_frozen", "the recipient cannot trade now"),
        NoParcel = (NotFound, "no_parcel", "this player has no such parcel"),
        Expired = (FailedPrecondition, "expired", "the gift has expired"),
    }
}

impl LedgerError {
    /// The refusal as a script gives it. A refusal that rests on the content goes through the script, so that
    /// a repeat gets its first outcome even after the content has changed.
    pub fn for_script(self, subject: &nythros_types::ContentId) -> String {
        format!("{} {subject}", self.reason())
    }
}
