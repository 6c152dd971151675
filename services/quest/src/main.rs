fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-quest", nythros_quest::mount)
}
