//! Warns when a change touches the files of an unfinished spec that is not in scope.

use accord_formats::RepoPath;

use super::Context;
use crate::documents::ReadError;
use crate::findings::{Code, Finding, Place, short_list};
use crate::report::ReportData;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    if context.input.scoped_change().is_none() {
        return Ok(());
    }
    let unexpected: Vec<&RepoPath> = context.unexpected_work().collect();
    let unfinished = context.index.iter().filter(|spec| spec.is_open);
    for spec in unfinished.filter(|spec| !context.scope.specs.contains(&spec.path)) {
        let listed: Vec<&RepoPath> =
            unexpected.iter().copied().filter(|path| spec.lists_file(path)).collect();
        let Some(first) = listed.first() else { continue };
        let slug = spec.path.stem();
        report.add(Finding::new(
            Code::UnfinishedSpecFile,
            Place::file(first),
            format!("the unfinished spec {slug} lists {}", short_list(&listed)),
            format!("if this is work on that spec, add the trailer `Spec: {slug}` to a commit"),
        ));
    }
    Ok(())
}
