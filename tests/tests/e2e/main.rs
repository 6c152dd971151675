//! One test binary for everything that needs a running realm. Each test starts its own.

mod access;
mod benchmark;
mod chaos;
mod command_line;
mod crashes;
mod degrading;
mod delivery;
mod envelope;
mod ledger;
mod limits;
mod login;
mod mail;
mod models;
mod operating;
mod quests;
mod social;
mod socket_limits;
mod steps;
mod telemetry;
mod topologies;
mod walks;
mod world;
