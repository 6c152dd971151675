nythros_types::refusals! {
    AuthError {
        WrongCredentials = (PermissionDenied, "wrong_credentials", "wrong username or password"),
        LockedOut = (PermissionDenied, "locked_out", "too many failed logins; try again later"),
        LoginNameTaken = (AlreadyExists, "login_name_taken", "another account has this login name"),
    }
}
