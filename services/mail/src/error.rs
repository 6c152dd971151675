nythros_types::refusals! {
    MailError {
        NotFound = (NotFound, "not_found", "this player has no such mail"),
        AlreadyClaimed = (FailedPrecondition, "already_claimed", "the mail was already claimed"),
        Expired = (FailedPrecondition, "expired", "the gift has expired"),
        HasAttachments = (FailedPrecondition, "has_attachments", "claim the attachments before deleting the mail"),
    }
}
