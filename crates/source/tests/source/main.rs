//! The crate through its public API.
#![cfg(test)]

mod assertions;
mod definitions;
mod finders;
mod languages;
mod properties;
mod reports;
mod test_text;
mod transplant;
mod wrong;

use accord_source::RepoPath;
use proptest::test_runner::{Config, RngSeed};

fn path(text: &str) -> RepoPath {
    RepoPath::parse(text).unwrap()
}

/// The same cases on every run, and no file written.
fn seeded(seed: u64, cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}
