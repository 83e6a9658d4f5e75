//! Rules about which files a change touches.

use accord_formats::config::CONFIG_FILE;
use accord_formats::{RepoPath, entry_covers};

use crate::coverage::JudgedSpec;
use crate::findings::some_of;
use crate::{Change, Code, Finding, GateInput, Place, SpecSummary};

pub(crate) fn judge(
    case: &GateInput<'_>,
    change: &Change<'_>,
    index: &[SpecSummary],
    specs: &[JudgedSpec],
    has_open_work: bool,
    findings: &mut Vec<Finding>,
) {
    let is_work = |path: &&RepoPath| {
        !case.layout.is_document(path)
            && path.as_str() != CONFIG_FILE
            && **path != case.policy.review.rules
    };
    let work: Vec<&RepoPath> = change.paths.iter().filter(is_work).collect();
    if !has_open_work && !case.selection.is_explicit() {
        findings.extend(spec_required(case, &work));
    }
    if case.limiting_change().is_some() {
        findings.extend(unlisted(specs, &work));
        let others = index.iter().filter(|other| {
            other.is_open && !specs.iter().any(|spec| spec.summary.path == other.path)
        });
        let unclaimed: Vec<&RepoPath> = work
            .iter()
            .copied()
            .filter(|path| !specs.iter().any(|spec| expects(spec, path)))
            .collect();
        findings.extend(others.filter_map(|other| claimed_elsewhere(other, &unclaimed)));
    }
}

fn spec_required(case: &GateInput<'_>, work: &[&RepoPath]) -> Option<Finding> {
    let guarded: Vec<&RepoPath> = work
        .iter()
        .copied()
        .filter(|path| case.policy.gate.require_spec.matches_path(path))
        .collect();
    Some(Finding::new(
        Code::SpecRequired,
        Place::file(guarded.first()?),
        format!(
            "the change touches {} and comes with no new or open spec or task",
            some_of(&guarded)
        ),
        "start one with `accord new TITLE` (add `--level L1` for a small fix), or name an open \
         one in a `Spec:` or `Task:` trailer",
    ))
}

fn expects(spec: &JudgedSpec, path: &RepoPath) -> bool {
    let mut entries = spec.listed.iter().flat_map(|(entries, _)| entries);
    entries.any(|entry| entry_covers(entry, path)) || spec.cited.contains(path)
}

fn unlisted(specs: &[JudgedSpec], work: &[&RepoPath]) -> Option<Finding> {
    // A spec with no list expects anything.
    let (_, place) = specs
        .first()?
        .listed
        .as_ref()
        .filter(|_| specs.iter().all(|spec| spec.listed.is_some()))?;
    // The plan that a spec was imported from is no part of the work.
    let is_plan = |path: &RepoPath| path.file_name().ends_with(".plan.md");
    let outside: Vec<&&RepoPath> = work
        .iter()
        .filter(|path| !is_plan(path))
        .filter(|path| !path.is_lockfile() && !specs.iter().any(|spec| expects(spec, path)))
        .collect();
    (!outside.is_empty()).then(|| {
        let message =
            format!("the change touches files that the spec does not list: {}", some_of(&outside));
        Finding::new(
            Code::UnlistedFiles,
            place.clone(),
            message,
            "list them here if they belong to this work, or move them to another change",
        )
    })
}

fn claimed_elsewhere(other: &SpecSummary, work: &[&RepoPath]) -> Option<Finding> {
    let shared: Vec<&RepoPath> = work
        .iter()
        .copied()
        .filter(|path| other.lists.iter().any(|entry| entry_covers(entry, path)))
        .collect();
    let slug = other.path.stem();
    Some(Finding::new(
        Code::UnfinishedSpecFile,
        Place::file(shared.first()?),
        format!("the unfinished spec {slug} lists {}", some_of(&shared)),
        format!("if this is work on that spec, add the trailer `Spec: {slug}` to a commit"),
    ))
}
