//! The CPU and memory of a server's processes, from Linux's /proc. Elsewhere, nothing is found.

use std::{collections::BTreeMap, fs};

/// Linux reports the CPU of reaped children in these.
const TICK_MICROS: f64 = 10_000.0;

/// Microseconds, by program name.
pub type Cpu = BTreeMap<String, f64>;

/// Some processes and all their descendants.
#[derive(Clone)]
pub struct Server(pub Vec<i32>);

impl Server {
    /// The processes that listen on these ports of this host.
    pub fn listening_on(ports: &[u16]) -> Self {
        let tables = read("net/tcp") + &read("net/tcp6");
        let listener = |port: &u16| {
            let mut rows = tables.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
            let row = rows.find(|row| row[3] == "0A" && row[1].ends_with(&format!(":{port:04X}")))?;
            let socket = format!("socket:[{}]", row[9]);
            all_pids().find(|pid| {
                let mut files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
                files.any(|file| fs::read_link(file.path()).is_ok_and(|link| link.as_os_str() == &*socket))
            })
        };
        // Part of a server would make it look cheaper than it is.
        Self(ports.iter().map(listener).collect::<Option<_>>().unwrap_or_default())
    }

    pub fn processes(&self) -> Processes {
        let all: Vec<(i32, Stat)> = all_pids().filter_map(|pid| Some((pid, Stat::of(pid)?))).collect();
        let mut family = self.0.clone();
        let mut visited = 0;
        while let Some(&parent) = family.get(visited) {
            family.extend(all.iter().filter(|(_, stat)| stat.parent == parent).map(|(pid, _)| pid));
            visited += 1;
        }
        Processes(family)
    }
}

pub struct Processes(pub Vec<i32>);

impl Processes {
    pub fn cpu(&self) -> Cpu {
        let mut cpu = Cpu::new();
        for (pid, stat) in self.0.iter().filter_map(|pid| Some((*pid, Stat::of(*pid)?))) {
            *cpu.entry(stat.name).or_default() +=
                own_micros(pid).unwrap_or(0.0) + stat.reaped_ticks * TICK_MICROS;
        }
        cpu
    }

    /// Pages that processes share, as PostgreSQL's do, count once.
    pub fn memory_kib(&self) -> Option<f64> {
        let proportional = |pid: &i32| {
            let summary = read(&format!("{pid}/smaps_rollup"));
            summary.split_once("\nPss:")?.1.split_whitespace().next()?.parse::<f64>().ok()
        };
        self.0.iter().filter_map(proportional).reduce(|sum, more| sum + more)
    }

    /// Confines every thread to the first core. False where that cannot be done.
    pub fn pin_to_one_core(&self) -> bool {
        self.0.iter().all(|pid| {
            let mut taskset = std::process::Command::new("taskset");
            taskset.args(["--all-tasks", "--pid", "1", &pid.to_string()]);
            taskset.output().is_ok_and(|output| output.status.success())
        })
    }
}

struct Stat {
    name: String,
    parent: i32,
    reaped_ticks: f64,
}

impl Stat {
    fn of(pid: i32) -> Option<Self> {
        let text = read(&format!("{pid}/stat"));
        let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        let reaped_ticks = fields[13].parse::<f64>().ok()? + fields[14].parse::<f64>().ok()?;
        Some(Self { name: name.to_owned(), parent: fields[1].parse().ok()?, reaped_ticks })
    }
}

/// The process's CPU clock counts nanoseconds, where /proc counts only ticks.
#[cfg(target_os = "linux")]
fn own_micros(pid: i32) -> Option<f64> {
    let time = nix::time::clock_getcpuclockid(nix::unistd::Pid::from_raw(pid)).ok()?.now().ok()?;
    Some(std::time::Duration::from(time).as_secs_f64() * 1e6)
}

#[cfg(not(target_os = "linux"))]
fn own_micros(_: i32) -> Option<f64> {
    None
}

fn all_pids() -> impl Iterator<Item = i32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn read(path: &str) -> String {
    fs::read_to_string(format!("/proc/{path}")).unwrap_or_default()
}
