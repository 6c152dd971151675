use std::{
    collections::HashMap,
    fs,
    io::{BufRead, BufReader},
    ops::Deref,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::TempDir;

use crate::Target;

/// One realm's fixed ports span 210, and all must stay below the ports that the kernel hands out.
const OFFSET_STEP: u16 = 220;
const OFFSETS: u16 = 60;

/// One of the workspace's programs, built on first use: cargo builds only a package's own for its tests.
pub fn program(name: &str) -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut build = Command::new(env!("CARGO"));
        build
            .args(["build", "--workspace", "--bin", "nythros*", "--quiet"])
            .args((!cfg!(debug_assertions)).then_some("--release"));
        // Build scripts that watch these variables would otherwise run again.
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            build.env_remove(name);
        }
        assert!(
            build.current_dir(env!("CARGO_MANIFEST_DIR")).status().unwrap().success(),
            "the programs must build"
        );
        let this_folder = std::env::current_exe().unwrap().parent().unwrap().to_owned();
        if this_folder.ends_with("deps") { this_folder.parent().unwrap().to_owned() } else { this_folder }
    });
    let mut command = Command::new(FOLDER.join(name));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("NYTHROS_")) {
        command.env_remove(name);
    }
    command
}

/// How to run a realm. The frame rate is unlimited unless a setting says otherwise.
#[derive(Clone, Default)]
pub struct Setup {
    split: bool,
    content: Option<String>,
    settings: Vec<(String, String)>,
}

impl Setup {
    pub fn split(mut self) -> Self {
        self.split = true;
        self
    }

    /// Sets `NYTHROS_<name>`.
    pub fn with(self, name: &str, value: &str) -> Self {
        self.with_variable(&format!("NYTHROS_{name}"), value)
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.settings.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Changes the first place where the example content has `from`.
    pub fn edit(mut self, from: &str, to: &str) -> Self {
        let content = self.content.as_deref().unwrap_or(nythros_content::EXAMPLE);
        assert!(content.contains(from), "the content has no {from:?}");
        self.content = Some(content.replacen(from, to, 1));
        self
    }

    pub fn start(self) -> Realm {
        self.start_in(tempfile::tempdir().unwrap())
    }

    pub fn start_in(self, folder: TempDir) -> Realm {
        let (child, port_offset) = self.launch(folder.path());
        Realm { target: target(folder.path(), port_offset, "dev"), setup: self, folder, child, port_offset }
    }

    fn launch(&self, folder: &Path) -> (Child, u16) {
        static TURN: AtomicU16 = AtomicU16::new(0);
        for _ in 0..OFFSETS {
            let offset = (1 + TURN.fetch_add(1, Ordering::Relaxed).wrapping_add(std::process::id() as u16)
                % OFFSETS)
                * OFFSET_STEP;
            let mut command = program("nythros");
            command
                .args(["dev", "--port-offset", &offset.to_string(), "--data-dir"])
                .arg(folder)
                .args(self.split.then_some("--split"));
            if let Some(content) = &self.content {
                fs::write(folder.join("content.toml"), content).unwrap();
                command.arg("--content").arg(folder.join("content.toml"));
            }
            command.env("NYTHROS_FRAME_RATE", "0").envs(self.settings.iter().cloned());
            let mut child = command
                .stdout(Stdio::piped())
                .stderr(fs::File::create(folder.join("log")).unwrap())
                .spawn()
                .unwrap();
            if BufReader::new(child.stdout.take().unwrap())
                .lines()
                .any(|line| line.unwrap() == "nythros ready")
            {
                return (child, offset);
            }
            child.wait().unwrap();
            let log = fs::read_to_string(folder.join("log")).unwrap();
            assert!(log.contains("is already in use"), "nythros dev did not start: {log}");
        }
        panic!("no free ports");
    }
}

/// An entry of `processes.json`.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Process {
    pub name: String,
    pub pid: i32,
    pub address: String,
}

impl Process {
    /// It may have ended already.
    pub fn signal(&self, signal: Signal) {
        assert!(matches!(kill(Pid::from_raw(self.pid), signal), Ok(()) | Err(nix::errno::Errno::ESRCH)));
    }

    pub fn is_running(&self) -> bool {
        // A zombie has ended, whether or not anyone has collected it.
        let state =
            Command::new("ps").args(["-o", "stat=", "-p", &self.pid.to_string()]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|state| *state != b'Z')
    }
}

fn processes(folder: &Path) -> Vec<Process> {
    fs::read(folder.join("processes.json")).map_or(Vec::new(), |list| serde_json::from_slice(&list).unwrap())
}

/// Of each component's copies, by its name.
pub(crate) fn addresses(folder: &Path) -> HashMap<String, Vec<String>> {
    let mut addresses: HashMap<String, Vec<String>> = HashMap::new();
    processes(folder)
        .into_iter()
        .for_each(|process| addresses.entry(process.name).or_default().push(process.address));
    addresses
}

fn target(folder: &Path, port_offset: u16, key: &str) -> Target {
    Target::new(addresses(folder), key, |_| format!("127.0.0.1:{}", 18290 + port_offset))
}

/// A running `nythros dev`, which ends with the test.
pub struct Realm {
    pub port_offset: u16,
    pub setup: Setup,
    target: Target,
    folder: TempDir,
    child: Child,
}

impl Realm {
    pub fn start() -> Self {
        Setup::default().start()
    }

    /// Starts a realm whose content names a time of day that is then still some seconds away. Also gives that
    /// time, in Unix seconds.
    pub fn start_shortly_before(setup: impl Fn(&str) -> Setup) -> (Self, i64) {
        let mut lead = 8;
        loop {
            let due = nythros_types::now_ms() / 1_000 + lead;
            let realm = setup(&crate::time_of_day(due)).start();
            if due - nythros_types::now_ms() / 1_000 >= 6 {
                return (realm, due);
            }
            lead += 6;
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder().join("log")).unwrap()
    }

    pub fn with_key(&self, key: &str) -> Target {
        target(self.folder(), self.port_offset, key)
    }

    /// Runs `nythros` with these words under a key, and gives whether it succeeded and all that it printed.
    pub fn command(&self, key: &str, words: &[&str]) -> (bool, String) {
        let mut command = program("nythros");
        command.args(words).env("NYTHROS_KEY", key).env("NYTHROS_PORT_OFFSET", self.port_offset.to_string());
        let output = command.current_dir(self.folder()).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    /// Calls each service's own copies, and not through the one port of `nythros dev`.
    pub fn direct(&self) -> Target {
        let addresses = addresses(self.folder());
        Target::new(addresses.clone(), "dev", |name| addresses[name].join(","))
    }

    /// That of `nythros dev` itself.
    pub fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    pub fn all_processes(&self) -> Vec<Process> {
        processes(self.folder())
    }

    pub fn processes(&self, name: &str) -> Vec<Process> {
        self.all_processes().into_iter().filter(|process| process.name == name).collect()
    }

    pub fn signal(&self, name: &str, signal: Signal) {
        self.processes(name).iter().for_each(|process| process.signal(signal));
    }

    /// Runs a command on the realm's Redis, as someone meddling with it would.
    pub fn redis<T: redis::FromRedisValue>(&self, command: &[&str]) -> T {
        let client = redis::Client::open(format!("redis://{}", self.processes("redis")[0].address)).unwrap();
        redis::cmd(command[0]).arg(&command[1..]).query(&mut client.get_connection().unwrap()).unwrap()
    }

    /// Signals `nythros dev` itself, and says whether it then ended well.
    pub fn end(&mut self, signal: Signal) -> bool {
        if self.child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.pid()), signal).unwrap();
        }
        self.child.wait().unwrap().success()
    }

    /// Starts again on the same data, once the earlier run has ended.
    pub fn restart(&mut self) {
        (self.child, self.port_offset) = self.setup.launch(self.folder.path());
        self.target = self.with_key("dev");
    }
}

impl Deref for Realm {
    type Target = Target;

    fn deref(&self) -> &Target {
        &self.target
    }
}

impl Drop for Realm {
    fn drop(&mut self) {
        // Only on Linux do the children of a killed `nythros dev` end with it.
        self.end(if cfg!(target_os = "linux") { Signal::SIGKILL } else { Signal::SIGTERM });
        let log = self.log();
        if std::thread::panicking() {
            eprintln!("{log}");
        } else {
            assert!(!log.contains("panicked"), "{log}");
        }
    }
}
