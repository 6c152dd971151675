fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-mail", nythros_mail::mount)
}
