use std::{collections::BTreeSet, process::Command};

use nix::sys::signal::SIGINT;
use nythros_tests::*;

/// Runs a command that must fail with one line holding these words.
fn fails_in_one_line(command: &mut Command, words: &[&str]) {
    let output = command.output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success()
            && error.lines().count() == 1
            && words.iter().all(|word| error.contains(word)),
        "{error}"
    );
    assert!(!error.contains("hunter2"), "{error}");
}

#[tokio::test]
async fn a_bad_start_ends_in_one_line_that_says_what_to_do() {
    let (realm, folder) = (Realm::start(), tempfile::tempdir().unwrap());
    let dev = |offset: u16, data: &std::path::Path| {
        let mut command = program("nythros");
        command.args(["dev", "--port-offset", &offset.to_string(), "--data-dir"]).arg(data);
        command
    };
    // No other test's ports fall on this offset's.
    let spare = || dev(realm.port_offset + 100, folder.path());
    fails_in_one_line(&mut dev(realm.port_offset, folder.path()), &["already in use", "--port-offset"]);
    fails_in_one_line(&mut dev(0, realm.folder()), &["another `nythros dev`"]);
    fails_in_one_line(spare().env("PATH", "/nowhere"), &["redis-server is not on PATH"]);
    fails_in_one_line(spare().args(["--content", "missing.toml"]), &["missing.toml"]);
    for split in [None, Some("--split")] {
        fails_in_one_line(
            spare().args(split).args(["--redis-url", "redis://:hunter2@127.0.0.1:1"]),
            &["cannot reach Redis at 127.0.0.1:1"],
        );
        fails_in_one_line(
            spare().args(split).env("NYTHROS_AUTH_MAX_ATTEMPTS", "many"),
            &["'many'", "auth-max-attempts"],
        );
        fails_in_one_line(
            spare().args(split).env("NYTHROS_ACCOUNTS", "hunter2"),
            &["NYTHROS_ACCOUNTS", "uid=password"],
        );
    }
    fails_in_one_line(&mut program("nythros-auth-token"), &["--keys", "--redis-url"]);
    fails_in_one_line(
        program("nythros").args(["audit", "--address", "127.0.0.1:1"]),
        &["unreachable", "--address"],
    );

    let service = || {
        let mut command = program("nythros-auth-token");
        command.args([
            "--listen=127.0.0.1:0",
            "--keys=a:operator:hunter2",
            &format!("--redis-url=redis://{}", realm.processes("redis")[0].address),
        ]);
        command
    };
    for (setting, weak, strong) in
        [("appendfsync", "everysec", "always"), ("maxmemory-policy", "allkeys-lru", "noeviction")]
    {
        realm.redis::<()>(&["CONFIG", "SET", setting, weak]);
        fails_in_one_line(&mut service(), &[&format!("{setting} {weak}"), &format!("{setting} {strong}")]);
        realm.redis::<()>(&["CONFIG", "SET", setting, strong]);
    }
    realm.redis::<()>(&["SET", "nythros:{nythros.auth}:format", "99"]);
    fails_in_one_line(&mut service(), &["format 99"]);
}

#[tokio::test]
async fn dev_lists_its_processes_and_leaves_none_behind() {
    for (setup, count) in [(Setup::default(), 13), (Setup::default().split(), 24)] {
        let mut realm = setup.with("ADVERTISE", "ignored").start();
        let (processes, mut client) = (realm.all_processes(), realm.log_in("1001").await);
        assert_eq!(processes.len(), count);
        assert!(
            processes.iter().all(|process| process.is_running() && process.address.starts_with("127.0.0.1:"))
        );
        assert!(realm.end(SIGINT));
        assert_eq!(client.closed().await, (1012, "reconnect"));
        assert!(!processes.iter().any(|process| process.is_running()));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn dev_keeps_the_port_of_a_process_that_is_down() {
    let realm = Setup::default().split().start();
    let address = &realm.edges["team"][1];
    let edge = realm.processes("team").into_iter().find(|edge| edge.address == *address).unwrap();
    edge.signal(nix::sys::signal::SIGKILL);
    eventually("it is back", async || {
        assert!(tokio::net::TcpSocket::new_v4().unwrap().bind(address.parse().unwrap()).is_err());
        let is_new = realm.processes("team").iter().all(|running| running.pid != edge.pid);
        is_new && std::net::TcpStream::connect(address).is_ok()
    })
    .await;
}

#[tokio::test]
async fn a_reader_that_has_gone_is_no_error() {
    let realm = Realm::start();
    realm.deposit("a", 1).await;
    for words in [["audit"], ["outbox"], ["jobs"], ["journal"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = program("nythros");
        command.args(words).args(["--port-offset", &realm.port_offset.to_string()]);
        let output = command.stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{words:?}: {output:?}");
    }
}

/// The programs that `nythros dev` stands for.
fn components() -> Vec<String> {
    let names = SERVICES.map(|(name, _)| name).into_iter().chain(["ops", "world", "edge"]);
    names.map(|name| format!("nythros-{name}")).collect()
}

fn help_of(command: &mut Command) -> String {
    let output = command.arg("--help").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn assert_explains_every_flag(name: &str, subcommands: &[&str]) {
    let help = help_of(program(name).args(subcommands));
    let (lines, mut section) = (Vec::from_iter(help.lines()), "");
    let indent = |line: &str| line.len() - line.trim_start().len();
    for (index, line) in lines.iter().copied().enumerate() {
        let (entry, beside) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
        match indent(line) {
            0 => section = line,
            2 if section == "Commands:" && entry != "help" => {
                assert_explains_every_flag(name, &[subcommands, &[entry][..]].concat());
            }
            2 | 6 if entry.starts_with(['-', '<', '[']) => {
                let below = lines.get(index + 1).copied().filter(|next| indent(next) > 6).unwrap_or_default();
                let words = if beside.is_empty() { below.trim() } else { beside.trim() };
                // What clap adds by itself is in brackets, or lists the values.
                let is_explained =
                    !words.is_empty() && !words.starts_with('[') && words != "Possible values:";
                assert!(is_explained, "{name} {subcommands:?} does not explain {entry}");
            }
            _ => {}
        }
    }
}

#[test]
fn every_flag_of_every_program_has_help() {
    for name in components().iter().map(String::as_str).chain(["nythros", "bench", "chaos"]) {
        assert_explains_every_flag(name, &[]);
    }
}

#[test]
fn dev_explains_each_variable_that_it_does_not_set_itself() {
    let variables_in = |help: &str| -> BTreeSet<String> {
        let words = help.split(|character: char| !character.is_ascii_uppercase() && character != '_');
        words.filter_map(|word| word.strip_prefix("NYTHROS_")).map(String::from).collect()
    };
    let help = help_of(program("nythros").arg("dev"));
    let read: String = components().iter().map(|name| help_of(&mut program(name))).collect();
    let left_out: Vec<String> = variables_in(&read).difference(&variables_in(&help)).cloned().collect();
    assert_eq!(left_out, ["ADMIN_LISTEN", "ADVERTISE", "CONSOLE_LISTEN", "KEY", "LISTEN", "SERVICE"]);

    let words = Vec::from_iter(help.split_whitespace()).join(" ");
    for entry in [
        "NYTHROS_TOKEN_SECONDS Seconds for which a token can be spent [default: 30]",
        "NYTHROS_SIGN_UP_RATE Sign-ups an hour from one address. 0 is no limit [default: 0]",
    ] {
        assert!(words.contains(entry), "{help}");
    }
}

#[test]
fn check_content_names_each_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let check = |content: &str| {
        std::fs::write(file.path(), content).unwrap();
        program("nythros").arg("check-content").arg(file.path()).output().unwrap()
    };
    assert!(check(nythros_content::EXAMPLE).status.success());
    let output = check("[[item]]\nid = \"a\"\n[[item]]\nid = \"a\"\n\n[[chain]]\nid = \"c\"\nquests = []\n");
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        !output.status.success()
            && errors.contains("line 4: repeated")
            && errors.contains("line 8: chain `c` is empty"),
        "{errors}"
    );
    fails_in_one_line(
        program("nythros").args(["dev", "--content"]).arg(file.path()),
        &["line 4: repeated", "1 more"],
    );
}
