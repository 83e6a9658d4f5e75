//! What has landed keeps holding: a later change may not break a criterion or a met wish.

mod checker;
mod criteria;
mod edited_tests;
mod test_files;
mod wishes;

use super::context::Context;
use crate::documents::ReadError;
use crate::report::ReportData;
use checker::LandedChecker;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let input = context.input;
    let change = input.unlanded_change().filter(|_| !input.selection.is_explicit());
    let Some(change) = change.filter(|change| !change.paths.is_empty()) else { return Ok(()) };
    let mut wishes =
        if report.changes_work { input.head.wish_index(input.layout)? } else { Vec::new() };
    wishes.retain(|file| file.has_proof);
    let mut checker = LandedChecker::new(context, change, &wishes, report)?;
    for spec in &context.index {
        checker.judge_spec(spec)?;
    }
    checker.judge_tasks(&wishes)
}
