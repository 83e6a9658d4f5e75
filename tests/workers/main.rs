//! Runs on a real Temporal server and a real Nomad agent, on loopback. `.ci/workers` runs these.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod cluster;
mod connection;
mod faults;
mod nomad;
mod people;
#[allow(dead_code, reason = "it is shared with the other tests")]
#[path = "../sandbox.rs"]
mod sandbox;
#[path = "../run/scenarios.rs"]
mod scenarios;
mod signals;
#[path = "../run/team.rs"]
mod team;
#[allow(dead_code, reason = "it is shared with the other tests")]
#[path = "../serve/web.rs"]
mod web;

/// The team for [`scenarios`] on Temporal.
fn team_with(arms: &str, settings: impl FnOnce(&sandbox::Sandbox) -> String) -> team::Team {
    let (team, mut cluster) = cluster::start(arms, settings);
    cluster.add_worker("");
    cluster.add_worker("");
    team::Team { _servers: Box::new(cluster), ..team }
}
