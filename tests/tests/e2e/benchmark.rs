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
