nythros_types::refusals! {
    MailError {
        NotFound = (NotFound, "not_found", "this player has no such mail"),
        AlreadyClaimed = (FailedPrecondition, "already_claimed", "the mail was already claimed"),
        HasAttachments = (FailedPrecondition, "has_attachments", "claim the attachments before deleting the mail"),
        MailboxFull = (ResourceExhausted, "mailbox_full", "the mailbox has reached its limit"),
    }
}
