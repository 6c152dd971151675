use nythros_types::Refusal;

nythros_types::refusals! {
    AuthError {
        WrongCredentials = (PermissionDenied, "wrong_credentials", "wrong username or password"),
        LockedOut = (PermissionDenied, "locked_out", "too many failed logins; try again later"),
        Banned = (PermissionDenied, "banned", "the player is banned"),
        LoginNameTaken = (AlreadyExists, "login_name_taken", "another account has this login name"),
        SignUpClosed = (PermissionDenied, "sign_up_closed", "sign-up is switched off"),
        RateLimited = (ResourceExhausted, "rate_limited", "too many sign-ups from this address"),
        LoginMethodOff = (InvalidArgument, "login_method_off", "this way to log in is not set up"),
        NoAccount = (NotFound, "no_account", "this uid has no account"),
        NoPassword = (FailedPrecondition, "no_password", "this uid has no login name and password"),
        HasPassword = (FailedPrecondition, "has_password", "this account already has a login name and password"),
    }
}

impl AuthError {
    /// For a credential that is not a password.
    pub fn wrong(message: impl Into<std::borrow::Cow<'static, str>>) -> Refusal {
        Refusal { message: message.into(), ..Self::WrongCredentials.into() }
    }
}
