//! Seeded walks, on which each outcome and each state must equal that of a small model.

mod guilds;
mod ledger;
mod teams;

use std::collections::BTreeSet;

const STEPS: usize = 1_500;

/// A walk that never meets a rule proves nothing about it.
fn assert_met(met: &BTreeSet<&str>, expected: &str) {
    assert_eq!(*met, expected.split_whitespace().collect());
}
