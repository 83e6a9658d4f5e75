//! A change cannot make its own job easier. An edit that weakens a spec, a wish, a record, the
//! settings or a script that runs tests needs a person's decision.

mod baseline;
mod checker;
mod finished;
mod moves;
mod records;
mod scripts;
mod settings;
mod specs;
mod tasks;
mod wish_proofs;
mod wishes;

use super::context::Context;
use crate::documents::ReadError;
use crate::report::ReportData;
use checker::WeakeningChecker;
use scripts::judge_scripts;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    if let Some(change) = context.input.judged_change() {
        let mut checker = WeakeningChecker::new(context, change, report)?;
        checker.judge_records()?;
        checker.judge_specs()?;
        checker.judge_tasks()?;
        checker.judge_settings()?;
    }
    // `accord prove` must not run an edited script either, so this is noted for any selection.
    judge_scripts(context, report)
}
