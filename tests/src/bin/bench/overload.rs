//! The ledger's memory and answers at five times its capacity.

use std::time::Duration;

use nythros_tests::{Rig, Setup, Topology, overload};

use crate::{
    report::{Row, System},
    run::Bench,
    usage::Processes,
};

const OVERLOAD: &str = "five times capacity";
/// Makes the capacity about 2,500 deposits a second.
const ROUND_TRIP: Duration = Duration::from_millis(200);
const READINGS: u32 = 6;

pub async fn run(bench: &Bench) {
    if !bench.wants(OVERLOAD) || !bench.options.grpc.is_empty() {
        return;
    }
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    let ledger = Processes(vec![rig.realm.processes("auction-ledger")[0].pid]);
    let (pause, mut memory_mib) = (bench.options.seconds * 2, None);
    let watching = async {
        for reading in 1..=READINGS {
            tokio::time::sleep(pause).await;
            memory_mib = ledger.memory_kib().map(|kib| kib / 1024.0);
            eprintln!(
                "after {:?}, the ledger has {:.0} MiB",
                pause * reading,
                memory_mib.unwrap_or(f64::NAN)
            );
        }
    };
    let (outcomes, ()) = tokio::join!(overload::offer(&rig, "saver", ROUND_TRIP, pause * READINGS), watching);
    eprintln!("{outcomes:?}");
    overload::assert_shed(&rig, "saver", &outcomes).await;
    let per_second = Some(outcomes["ok"] as f64 / (pause * READINGS).as_secs_f64());
    bench.show(Row { per_second, memory_mib, ..Row::new(OVERLOAD, System::Nythros) });
}
