fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-leaderboard", nythros_leaderboard::mount)
}
