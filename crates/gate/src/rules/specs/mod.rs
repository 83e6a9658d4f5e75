//! The rules for a spec in scope: it is sound, current and approved, and its criteria are covered.

mod approval;
mod coverage;
mod criterion;
mod imported;
mod prd;
mod schedule;
mod strength;

pub(crate) use approval::help_to_approve;
pub(crate) use coverage::{CriterionState, JudgedSpec, SpecChecker};
pub(crate) use criterion::CriterionChecker;
pub(crate) use imported::judge_touched_imports;
pub(crate) use prd::{compare_with_prd, find_drift};
