//! Clears up after dead edges and abandoned teams. Every copy runs it; the scripts make that safe.

use std::sync::Arc;

use nythros_types::Refusal;

use crate::{graph::Graph, link::link_keys};

/// Says whether more teams have lapsed.
pub async fn sweep(graph: Arc<Graph>) -> Result<bool, Refusal> {
    let (more_teams, dead_links): (bool, Vec<String>) =
        graph.run(&graph.scripts.sweep, &[graph.shard.key("links")], &()).await?;
    for link in dead_links {
        while graph.run(&graph.scripts.drop_link, &link_keys(&graph, &link), &(&link,)).await? {}
    }
    Ok(more_teams)
}
