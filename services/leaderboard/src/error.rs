nythros_types::refusals! {
    BoardError {
        SeasonNotFound = (NotFound, "season_not_found", "the board has no such season, or no longer keeps it"),
        Overflow = (OutOfRange, "overflow", "the sum of the scores would not be finite"),
        NotInGuild = (NotFound, "not_in_guild", "the player has no guild"),
    }
}
