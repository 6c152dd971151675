//! Clears up after dead edges and abandoned teams. Every copy runs it; the scripts make that safe.

use std::{sync::Arc, time::Duration};

use nythros_types::Refusal;

use crate::{graph::Graph, link::link_keys};

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(graph: Arc<Graph>) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        if let Err(cause) = sweep(&graph).await {
            tracing::debug!(%cause, "the sweep will be tried again");
        }
    }
}

async fn sweep(graph: &Graph) -> Result<(), Refusal> {
    loop {
        let (more_teams, dead_links): (bool, Vec<String>) =
            graph.run(&graph.scripts.sweep, &[graph.shard.key("links")], &()).await?;
        for link in dead_links {
            while graph.run(&graph.scripts.drop_link, &link_keys(graph, &link), &(&link,)).await? {}
        }
        if !more_teams {
            return Ok(());
        }
    }
}
