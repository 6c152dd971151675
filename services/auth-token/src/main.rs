fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-auth-token", nythros_auth_token::mount)
}
