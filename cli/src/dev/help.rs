//! The end of `nythros dev --help`: the variables that its components read, in their own words.

use std::collections::HashSet;

use clap::{Arg, Args, Command};
use nythros_serving::process::ProcessConfig;

use super::{
    Options,
    plan::{FIXED_FLAGS, default_of, variable},
};

/// As clap indents the help of a flag.
const NEXT_LINE: &str = "\n          ";

pub fn variables() -> String {
    let components = [
        ("auth-token", flags_of::<nythros_auth_token::Config>()),
        ("social", flags_of::<nythros_social::Config>()),
        ("auction-ledger", flags_of::<nythros_auction_ledger::Config>()),
        ("mail", flags_of::<nythros_mail::Config>()),
        ("quest", flags_of::<nythros_quest::Config>()),
        ("leaderboard", flags_of::<nythros_leaderboard::Config>()),
        ("ops", flags_of::<nythros_ops::Config>()),
        ("world", flags_of::<nythros_world::Config>()),
        ("the edges", flags_of::<nythros_edge::Config>()),
        ("each process, with --split", flags_of::<ProcessConfig>()),
    ];
    let all: Vec<Arg> = components.iter().flat_map(|(_, flags)| flags.clone()).collect();
    let is_shared = |flag: &Arg| all.iter().filter(|other| name(other) == name(flag)).count() > 1;
    let shared: Vec<Arg> = all.iter().filter(|flag| is_shared(flag)).cloned().collect();

    let mut covered: HashSet<String> = FIXED_FLAGS.map(String::from).into();
    covered.extend(flags_of::<Options>().iter().map(|flag| name(flag).to_owned()));
    let mut text = "The services and edges take their other settings from the environment.".to_owned();
    for (readers, mut flags) in [("several of them", shared)].into_iter().chain(components) {
        flags.retain(|flag| covered.insert(name(flag).to_owned()));
        if !flags.is_empty() {
            let entries: Vec<String> = flags.iter().map(describe).collect();
            text += &format!("\n\nRead by {readers}:\n{}", entries.join("\n\n"));
        }
    }
    text
}

fn flags_of<C: Args>() -> Vec<Arg> {
    C::augment_args(Command::new("component")).get_arguments().cloned().collect()
}

fn name(flag: &Arg) -> &str {
    flag.get_long().unwrap_or_default()
}

fn describe(flag: &Arg) -> String {
    let mut lines = vec![format!("  {}", variable(name(flag)))];
    lines.extend(flag.get_help().map(|help| help.to_string()));
    for value in flag.get_possible_values().iter().filter(|value| !value.is_hide_set()) {
        let meaning = value.get_help().map(|help| format!(": {help}")).unwrap_or_default();
        lines.push(format!("- {}{meaning}", value.get_name()));
    }
    let own_default = flag.get_default_values().first().map(|value| value.to_string_lossy().into_owned());
    let default = default_of(name(flag)).map(String::from).or(own_default);
    lines.extend(default.map(|value| format!("[default: {value}]")));
    lines.join(NEXT_LINE)
}
