//! What the property tests share.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The same cases on every run, and no file written.
pub(crate) fn seeded(seed: u64, cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Fewer than `limit` of `pieces`, which `§` divides, in any order.
pub(crate) fn soup(pieces: &'static str, limit: usize) -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = pieces.split('§').collect();
    prop::collection::vec(select(pieces), 0..limit).prop_map(|pieces| pieces.concat())
}
