//! The documents that a run is held to: its spec, its task's files and its PRD.

use std::collections::BTreeMap;

use accord_engine::{Goal, Settings};
use accord_formats::contract::WishTerms;
use accord_formats::expectations::Expectations;
use accord_formats::prd::Prd;
use accord_formats::spec::{Criterion, CriterionStatus, edit};
use accord_formats::task::TaskFile;
use accord_formats::{Digest, RepoPath, Text};
use accord_gate::{Document, Finding, SpecState};
use accord_project::decisions::approval::{self, Overview, Target};
use accord_project::inspect::bundle::{self, FeatureDocuments};
use accord_project::{Error, Project, Result};

/// The spec with this name or path, in the work tree.
pub(crate) fn target(spec: &str) -> Target<'_> {
    Target { spec, ..Target::default() }
}

/// The files that go into a run's worktree. That includes the PRD, so that the branch is complete,
/// though only the architect is shown it.
pub(crate) fn paths_of(bundle: &FeatureDocuments) -> impl Iterator<Item = &RepoPath> {
    let spec = bundle.spec.iter().map(|spec| &spec.path);
    spec.chain(&bundle.task_files).chain(&bundle.prd).chain(&bundle.records)
}

/// Whether `path` is a task's list of wishes.
pub(crate) fn has_wishes(path: &RepoPath) -> bool {
    matches!(TaskFile::classify(path.file_name()), Some((_, TaskFile::Expectations)))
}

/// A digest of what a source asks for. Layout, frontmatter and statuses leave it as it is.
pub(crate) fn version_of(path: &RepoPath, text: &str) -> Digest {
    if !has_wishes(path) {
        return Prd::parse(&text.into(), path).digest;
    }
    let wishes = Document::<Expectations>::new(path, text.into()).parsed.wishes;
    Digest::of(wishes.iter().map(|wish| WishTerms::of(wish).digest().to_string())).cut(16)
}

/// The version of each document in the user's checkout that the run rests on. One that is not
/// there is left out: its owner may only have switched branches.
pub(crate) fn source_versions(project: &Project, goal: &Goal) -> Result<BTreeMap<String, Digest>> {
    let mut sources = BTreeMap::new();
    let Some(found) = goal.document().and_then(|name| bundle::find(project, name).ok()) else {
        return Ok(sources);
    };
    // Once there is a spec, its contract has all that counts of the task.
    let task_files = found.task_files.iter().filter(|_| found.spec.is_none());
    for path in found.prd.iter().chain(task_files) {
        sources.extend(project.read(path)?.map(|text| (path.to_string(), version_of(path, &text))));
    }
    if found.spec.is_some() {
        let target = target(found.spec_path.as_str());
        sources
            .insert(found.spec_path.to_string(), approval::show(project, target)?.overview.digest);
    }
    Ok(sources)
}

/// The commit that the spec was written against, if the spec may go into development.
pub(crate) fn approved_base(
    project: &Project,
    bundle: &FeatureDocuments,
    settings: &Settings,
) -> Result<String> {
    let slug = &bundle.slug;
    let target = target(bundle.spec_path.as_str());
    let base = approval::ready_base(project, target)?.to_string();
    let Overview { state, changes, .. } = approval::show(project, target)?.overview;
    // If a person approved an earlier version, a person must approve this one too.
    let may_pass = settings.approves_specs()
        && changes.is_none_or(|changes| changes.since != approval::ReviewOutcome::Approved);
    let help = match state {
        SpecState::Approved => return Ok(base),
        SpecState::Draft | SpecState::PendingReview if may_pass => return Ok(base),
        SpecState::Rejected => format!("see why: accord spec show {slug}"),
        _ => format!("a person reads it and runs: accord spec approve {slug}"),
    };
    let message = format!("{slug} is {state}, and only an approved spec goes into development");
    Err(Error::refused(message, help))
}

/// Whether a criterion is marked as implemented, waived or deferred.
pub(crate) fn is_claimed(row: &Criterion) -> bool {
    row.status == Some(CriterionStatus::Implemented) || is_set_aside(row)
}

/// Whether a criterion is waived or deferred.
pub(crate) fn is_set_aside(row: &Criterion) -> bool {
    matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred))
}

/// `text` with those of `fields` that have a value, whatever an agent wrote for them.
pub(crate) fn with_frontmatter(text: Text, fields: &[(&str, Option<String>)]) -> Text {
    let fields = fields.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    fields.fold(text, |text, (key, value)| {
        text.spliced(edit::set_field(&text, key, value).into_iter().collect())
    })
}

/// A finding as one line, for an agent or the journal.
pub(crate) fn describe_finding(Finding { place, message, help, diff, .. }: &Finding) -> String {
    let diff =
        String::from_iter(diff.iter().flat_map(|it| it.lines()).map(|it| format!("\n    {it}")));
    format!("{}:{}: {}; {help}{diff}", place.path, place.line, message.trim_end_matches('.'))
}

/// An error's message, and a line for each of its findings.
pub(crate) fn describe_refusal(error: &Error) -> String {
    let lines = error.findings.iter().map(|finding| format!("\n- {}", describe_finding(finding)));
    format!("{error}{}", lines.collect::<String>())
}
