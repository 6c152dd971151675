fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-ops", nythros_ops::mount)
}
