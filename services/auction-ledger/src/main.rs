fn main() -> std::process::ExitCode {
    nythros_serving::service_main("nythros-auction-ledger", nythros_auction_ledger::mount)
}
