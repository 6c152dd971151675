//! Every component in this process. They still meet only through gRPC.

use anyhow::{anyhow, bail};
use clap::{Args, Command};
use nythros_serving::{Host, ServerConfig, process::one_line};

use super::{Plan, Stack, plan::Component};

pub async fn start(plan: &Plan, stack: &Stack) -> anyhow::Result<()> {
    let mut host =
        Host::bind(&ServerConfig { listen: plan.grpc, keys: plan.keys.parse()? }, &stack.services)?;
    for component in plan.components.iter().filter(|component| !component.is_edge) {
        match component.name {
            "auth-token" => nythros_auth_token::mount(settings(component)?, &mut host).await,
            "social" => nythros_social::mount(settings(component)?, &mut host).await,
            "auction-ledger" => nythros_auction_ledger::mount(settings(component)?, &mut host).await,
            "mail" => nythros_mail::mount(settings(component)?, &mut host).await,
            "quest" => nythros_quest::mount(settings(component)?, &mut host).await,
            "leaderboard" => nythros_leaderboard::mount(settings(component)?, &mut host).await,
            "ops" => nythros_ops::mount(settings(component)?, &mut host).await,
            "world" => nythros_world::mount(settings(component)?, &mut host).await,
            other => bail!("no service is named {other}"),
        }?;
    }
    host.start().await?;
    for component in plan.components.iter().filter(|component| component.is_edge) {
        nythros_edge::start(settings(component)?, &stack.edges)?;
    }
    stack.children.list_as_own(&plan.components)
}

/// Parses a component's settings as its own binary would, so that its other variables still count.
fn settings<C: Args>(component: &Component) -> anyhow::Result<C> {
    let command = C::augment_args(Command::new(component.name).no_binary_name(true));
    let known = component
        .settings
        .iter()
        .filter(|(flag, _)| command.get_arguments().any(|argument| argument.get_long() == Some(flag)));
    let flags: Vec<String> = known.map(|(flag, value)| format!("--{flag}={value}")).collect();
    command
        .try_get_matches_from(flags)
        .and_then(|matches| C::from_arg_matches(&matches))
        .map_err(|error| anyhow!(one_line(&error)))
}
