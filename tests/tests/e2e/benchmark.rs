use nythros_tests::*;

/// Checks that the workloads still play, and no figure.
#[test]
fn every_workload_runs_at_a_small_size() {
    let folder = tempfile::tempdir().unwrap();
    let rows = folder.path().join("rows.json");
    let sizes = "--seconds 0.05 --runs 1 --players 64 --concurrency 2 --sockets 20 --wallets 9 --scores 1000 --large 11";
    let only = "idle,room,private,transfer,score,list 20,claim,crowd,reconnect by token,login,maps,team,11 friends,\
        guild of 11,110 mails,11 listings,history of 11,11 guilds,sanctions,wallet and,quests,board of 10000,\
        exchange,seasons,mailbox of 110,ranks among 11,market of 10 lots";
    let mut bench = std::process::Command::new(env!("CARGO_BIN_EXE_bench"));
    let output = bench.args(sizes.split(' ')).args(["--only", only, "--json"]).arg(&rows).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rows: Vec<Value> = serde_json::from_slice(&std::fs::read(rows).unwrap()).unwrap();
    for word in only.split(',') {
        assert!(rows.iter().any(|row| text(&row["workload"]).contains(word)), "no row for {word}");
    }
}

#[test]
fn a_deployment_with_a_missing_or_malformed_address_is_refused_in_words() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    for (grpc, words) in [
        (
            format!("social={address},mail={address}"),
            "no address for auth-token, auction-ledger, quest, leaderboard;",
        ),
        (format!("{address},mail="), "expected host:port"),
    ] {
        let mut bench = std::process::Command::new(env!("CARGO_BIN_EXE_bench"));
        bench.arg("--grpc").arg(grpc).arg("--chat-edge").arg(&address).arg("--map-edge").arg(&address);
        let output = bench.args(["--key", "any"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(words) && !said.contains("panicked"), "{said}");
    }
}
