//! Every component as its own process.

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;

use super::{
    Plan, Stack,
    children::{Launch, Readiness},
    front,
    plan::{Component, variable},
};

pub async fn start(plan: &Plan, stack: &Stack, log: &str) -> anyhow::Result<()> {
    let this_program = std::env::current_exe().context("cannot find this program's folder")?;
    let launch = |component: &Component| {
        let program = this_program
            .with_file_name(format!("nythros-{}", if component.is_edge { "edge" } else { component.name }));
        ensure!(
            program.exists(),
            "--split needs {}; build it with `cargo build --workspace`",
            program.display()
        );
        // Through the environment, so that no secret shows in the list of processes.
        let mut environment: Vec<(String, String)> =
            component.settings.iter().map(|(flag, value)| (variable(flag), value.clone())).collect();
        environment.push((variable("log"), log.to_owned()));
        let readiness = if component.is_edge { Readiness::Accepts } else { Readiness::SpeaksFirst };
        Ok(Launch {
            name: component.name,
            address: component.address,
            program,
            arguments: Vec::new(),
            environment,
            readiness,
        })
    };
    for is_edge in [false, true] {
        let launches: Vec<Launch> = plan
            .components
            .iter()
            .filter(|component| component.is_edge == is_edge)
            .map(launch)
            .collect::<Result<_, _>>()?;
        try_join_all(launches.into_iter().map(|launch| stack.children.start(launch))).await?;
    }
    front::start(plan, &stack.services).await
}
