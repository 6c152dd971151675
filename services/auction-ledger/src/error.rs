nythros_types::refusals! {
    LedgerError {
        InsufficientBalance = (FailedPrecondition, "insufficient_balance", "the balance is too low"),
        InsufficientItems = (FailedPrecondition, "insufficient_items", "there are too few in the bag"),
        Overflow = (OutOfRange, "overflow", "a balance or count would pass 2^53 - 1"),
        UnknownItem = (InvalidArgument, "unknown_item", "the content file has no such item"),
        UnknownCurrency = (InvalidArgument, "unknown_currency", "the content file has no such currency"),
        SelfTransfer = (InvalidArgument, "self_transfer", "from_uid and to_uid are the same player"),
        NotEquipment = (InvalidArgument, "not_equipment", "this item cannot be worn"),
        SlotEmpty = (FailedPrecondition, "slot_empty", "nothing is worn in this slot"),
        NoListing = (NotFound, "no_listing", "the listing is sold, cancelled or unknown"),
        NotOwnListing = (NotFound, "not_found", "this player has no such listing"),
        SelfPurchase = (FailedPrecondition, "self_purchase", "the buyer is the seller"),
        PriceMismatch = (FailedPrecondition, "price_mismatch", "the price is not the listed one"),
        TooManyListings = (ResourceExhausted, "too_many_listings", "the seller has reached the limit on open listings"),
        NoParcel = (NotFound, "no_parcel", "this player has no such parcel"),
    }
}
