//! Citing a new test for the criterion that it is named after.

use accord_formats::spec::{Evidence, edit};
use accord_formats::{CriterionId, RepoPath};
use accord_gate::Document;
use accord_project::Result;
use accord_source::{Definition, tests_with_bodies};

use super::context::Context;
use crate::documents::is_set_aside;

/// Fills each empty Evidence cell with the run's tests that are named after its criterion.
pub(super) fn cite_new_tests(step: &Context<'_>) -> Result<()> {
    let Some(Document { path, text, parsed }) = step.spec()? else { return Ok(()) };
    let base = &step.input.start.base;
    let mut written: Vec<(RepoPath, Definition)> = Vec::new();
    for file in step.tree.git.changed_since(base)?.into_iter().map(RepoPath::listed) {
        let tests = |text: Option<String>| {
            let found = tests_with_bodies(&file, text.unwrap_or_default().as_bytes());
            found.into_iter().map(|(test, _)| test).collect::<Vec<_>>()
        };
        let mut new = tests(step.read(&file));
        if !new.is_empty() {
            // An older test with such a name is for another spec's AC-001.
            let old = tests(step.text_at(base, &file));
            new.retain(|test| !old.contains(test));
        }
        written.extend(new.into_iter().map(|test| (file.clone(), test)));
    }
    let open = parsed.criteria.iter().filter(|row| row.evidence.is_empty() && !is_set_aside(row));
    let cells = open.filter_map(|row| {
        let own = written.iter().filter(|(_, test)| is_named_after(&test.name, row.id));
        let cite = |(file, test): &(RepoPath, Definition)| Evidence::Test {
            path: file.clone(),
            name: test.full_name(),
        };
        edit::set_evidence(&text, row, &own.map(cite).collect::<Vec<_>>())
    });
    let cells: Vec<_> = cells.collect();
    if cells.is_empty() { Ok(()) } else { step.project.write(&path, text.spliced(cells).as_str()) }
}

/// Whether `name` starts with `id`, as `ac_001_locks`, `test_ac_001_locks`, `TestAC001Locks` and
/// `AC-001 locks` do.
fn is_named_after(name: &str, id: CriterionId) -> bool {
    let name = name.to_lowercase();
    let is_gap = |c: char| !c.is_alphanumeric();
    let rest = name.trim_start_matches("test").trim_start_matches(is_gap).strip_prefix("ac");
    let digits = rest
        .and_then(|it| it.trim_start_matches(is_gap).split(|c: char| !c.is_ascii_digit()).next());
    digits.and_then(|digits| digits.parse().ok()) == Some(id.0)
}
