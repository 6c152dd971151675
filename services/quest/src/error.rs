nythros_types::refusals! {
    QuestError {
        QuestNotFound = (NotFound, "quest_not_found", "the content file has no such quest"),
        ChainNotFound = (NotFound, "chain_not_found", "the content file has no such chain"),
        NotReady = (FailedPrecondition, "not_ready", "the quest is not completed"),
        AlreadyClaimed = (FailedPrecondition, "already_claimed", "the quest's rewards were already claimed"),
    }
}
