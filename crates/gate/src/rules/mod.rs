//! The rules. Each one reads a [`Context`] and adds findings to the report.
//!
//! To add a rule, write `rules/my_rule.rs` with a function `check`, as `spec_required.rs` does.
//! Then add a row for its code to `findings/codes.rs`, with the column `rule: my_rule`. That row
//! declares the module and puts the rule in [`RULES`].
//!
//! Rules that report several codes, or depend on the order, are declared here instead:
//!
//! | Module | Its rules say |
//! | --- | --- |
//! | `specs` | Each spec in scope is sound and approved, and its criteria are covered |
//! | `tasks` | Each task in scope is sound, and no wish fails |
//! | `supersedes` | A spec replaces only criteria that exist, and only with an approval |
//! | `landed` | The criteria and wishes that have landed still hold |
//! | `weakening` | An edit that weakens a spec, wish, setting or script needs a person's decision |
//! | `review` | Review remarks are dealt with |
//!
//! `specs` and `tasks` judge their documents first, since the [`Context`] holds their results.
//! `shared` has what several families need: `accord allow`, and what a test result means.
//! `readiness` applies the rules for specs to one that is about to be submitted or approved.

mod context;
mod landed;
mod readiness;
mod review;
mod shared;
mod specs;
mod supersedes;
mod tasks;
mod weakening;

use crate::documents::ReadError;
use crate::findings::with_table_rules;
use crate::report::ReportData;

pub(crate) use context::Context;
pub(crate) use shared::count_not_run;
pub(crate) use specs::{JudgedSpec, SpecChecker, find_drift, judge_touched_imports};
pub(crate) use tasks::{
    FollowUps, SpecLookup, check_artifacts, judge_task, judge_written_override,
};

/// A rule. It fails only if something cannot be read.
type Rule = fn(&Context<'_>, &mut ReportData) -> Result<(), ReadError>;

macro_rules! define_rules {
    ($($table_rule:ident)*) => {
        $(mod $table_rule;)*

        /// The rules in the order in which they run. One may look at what an earlier one reported.
        pub(crate) const RULES: &[Rule] = &[
            supersedes::check,
            landed::check,
            weakening::check,
            $($table_rule::check,)*
            review::check,
        ];
    };
}

with_table_rules!(define_rules);
