//! One test binary for everything that needs a running realm. Each test starts its own.

mod access;
mod command_line;
mod crashes;
mod delivery;
mod envelope;
mod ledger;
mod login;
mod mail;
mod quests;
mod social;
mod telemetry;
mod topologies;
mod walks;
mod world;
