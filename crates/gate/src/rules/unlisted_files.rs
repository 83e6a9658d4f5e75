//! Warns of changed files that the specs in scope neither list nor cite.

use accord_formats::RepoPath;

use super::Context;
use crate::documents::ReadError;
use crate::findings::{Code, Finding, Place, short_list};
use crate::report::ReportData;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    // A spec with no list expects any file.
    let lists: Option<Vec<&Place>> =
        context.specs.iter().map(|spec| spec.file_list.as_ref()).collect();
    let first_list = lists.and_then(|lists| lists.first().copied());
    let Some(place) = first_list.filter(|_| context.input.scoped_change().is_some()) else {
        return Ok(());
    };
    // The plan that a spec was imported from is no part of the work.
    let is_plan = |path: &RepoPath| path.file_name().ends_with(".plan.md");
    let unlisted: Vec<&RepoPath> =
        context.unexpected_work().filter(|path| !is_plan(path) && !path.is_lockfile()).collect();
    if !unlisted.is_empty() {
        let files = short_list(&unlisted);
        report.add(Finding::new(
            Code::UnlistedFiles,
            place.clone(),
            format!("the change touches files that the spec does not list: {files}"),
            "list them here if they belong to this work, or move them to another change",
        ));
    }
    Ok(())
}
