fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-social", nythros_social::mount)
}
