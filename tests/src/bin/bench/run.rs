//! Timing a workload.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future::join_all, stream};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    options::Options,
    report::{self, Row, System},
    usage::{Cpu, Processes, Server},
};

const SETUP_CONCURRENCY: usize = 64;

/// One for each operation, in microseconds.
pub type Latencies = Vec<u32>;

pub fn micros_since(start: Instant) -> u32 {
    start.elapsed().as_micros() as u32
}

/// What was measured, in one stretch or several.
#[derive(Default)]
pub struct Sample {
    pub elapsed: Duration,
    pub cpu: Cpu,
    pub latencies: Latencies,
}

impl Sample {
    pub async fn of(server: &Server, work: impl Future<Output = Latencies>) -> Self {
        let mut sample = Self::default();
        sample.add(|| server.processes().cpu(), work).await;
        sample
    }

    pub async fn add(&mut self, cpu: impl Fn() -> Cpu, work: impl Future<Output = Latencies>) {
        let (before, started) = (cpu(), Instant::now());
        self.latencies.extend(work.await);
        self.elapsed += started.elapsed();
        for (name, after) in cpu() {
            let spent = after - before.get(&name).unwrap_or(&0.0);
            *self.cpu.entry(name).or_default() += spent;
        }
    }

    pub fn into_row(mut self, workload: &str, system: System, processes: &Processes) -> Row {
        assert!(!self.latencies.is_empty(), "{workload}: nothing was done");
        self.latencies.sort_unstable();
        let operations = self.latencies.len() as f64;
        let millis = |share: f64| Some(f64::from(self.latencies[(operations * share) as usize]) / 1e3);
        self.cpu.values_mut().for_each(|micros| *micros /= operations);
        Row {
            per_second: Some(operations / self.elapsed.as_secs_f64()),
            cpu_micros: self.cpu.values().copied().reduce(|sum, more| sum + more),
            p50_ms: millis(0.5),
            p99_ms: millis(0.99),
            memory_mib: processes.memory_kib().map(|kib| kib / 1024.0),
            cpu_micros_by_program: self.cpu,
            ..Row::new(workload, system)
        }
    }
}

pub struct Bench {
    pub options: Options,
    pub rows: RefCell<Vec<Row>>,
    random: RefCell<StdRng>,
    /// In every id, so that runs on one deployment do not meet.
    tag: String,
    names_given: Cell<usize>,
}

impl Bench {
    pub fn new(options: Options) -> Self {
        Self {
            random: RefCell::new(StdRng::seed_from_u64(options.seed)),
            options,
            rows: RefCell::default(),
            tag: nythros_types::random_hex::<2>(),
            names_given: Cell::new(0),
        }
    }

    pub fn wants(&self, workload: &str) -> bool {
        self.options.only.is_empty() || self.options.only.iter().any(|word| workload.contains(word))
    }

    pub fn pick(&self, range: Range<usize>) -> usize {
        self.random.borrow_mut().random_range(range)
    }

    /// An id that nothing has yet.
    pub fn name(&self) -> String {
        format!("b{}{:06}", self.tag, self.names_given.replace(self.names_given.get() + 1))
    }

    pub fn names(&self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.name()).collect()
    }

    pub fn show(&self, row: Row) {
        eprintln!("{}", report::progress_line(&row));
        self.rows.borrow_mut().push(row);
    }

    /// Warms up, then shows the run with the median CPU.
    pub async fn record(
        &self,
        workload: &str,
        system: System,
        server: &Server,
        mut run: impl AsyncFnMut(Duration) -> Latencies,
    ) {
        run(self.options.seconds / 6).await;
        let mut rows = Vec::new();
        for _ in 0..self.options.runs {
            let sample = Sample::of(server, run(self.options.seconds)).await;
            rows.push(sample.into_row(workload, system, &server.processes()));
        }
        rows.sort_by(|a, b| a.cpu_micros.unwrap_or(0.0).total_cmp(&b.cpu_micros.unwrap_or(0.0)));
        self.show(rows.swap_remove(rows.len() / 2));
    }

    /// Keeps `concurrency` operations in flight. Each is told the number of its worker.
    pub async fn record_calls(
        &self,
        workload: &str,
        system: System,
        server: &Server,
        operation: impl AsyncFn(usize),
    ) {
        let keep_busy = async |duration| {
            let (end, operation) = (Instant::now() + duration, &operation);
            let work = async |worker| {
                let mut latencies = Latencies::new();
                while let Some(started) = Some(Instant::now()).filter(|now| *now < end) {
                    operation(worker).await;
                    latencies.push(micros_since(started));
                }
                latencies
            };
            join_all((0..self.options.concurrency).map(work)).await.concat()
        };
        self.record(workload, system, server, keep_busy).await;
    }
}

/// Does unmeasured work for each input, many at a time. The results keep their order.
pub async fn for_all<I, T>(inputs: impl IntoIterator<Item = I>, work: impl AsyncFn(I) -> T) -> Vec<T> {
    stream::iter(inputs).map(|input| work(input)).buffered(SETUP_CONCURRENCY).collect().await
}
