fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-world", nythros_world::mount)
}
