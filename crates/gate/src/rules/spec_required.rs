//! A change to the files that `require_spec` names must come with a spec or a task.

use accord_formats::RepoPath;

use super::Context;
use crate::documents::ReadError;
use crate::findings::{Code, Finding, Place, short_list};
use crate::report::ReportData;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    if context.has_open_work {
        return Ok(());
    }
    let globs = &context.input.policy.gate.require_spec;
    let guarded: Vec<&RepoPath> =
        context.changed_work().filter(|path| globs.matches_path(path)).collect();
    if let Some(first) = guarded.first() {
        let files = short_list(&guarded);
        report.add(Finding::new(
            Code::SpecRequired,
            Place::file(first),
            format!("the change touches {files} and comes with no new or open spec or task"),
            "start one with `accord new TITLE` (add `--level L1` for a small fix), or name an open \
             one in a `Spec:` or `Task:` trailer",
        ));
    }
    Ok(())
}
