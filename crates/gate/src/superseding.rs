//! A later spec replaces a criterion with `supersedes`, which a person approves.

use std::collections::HashMap;

use accord_formats::expectations::Wish;
use accord_formats::spec::{Criterion, Spec};
use accord_formats::{CriterionId, CriterionRef, RepoPath, Slug, shortened, wording};

use crate::coverage::JudgedSpec;
use crate::{
    Code, Document, Finding, GateInput, ReadError, ReportData, Severity, Snapshot, SpecState,
    SpecSummary,
};

/// The spec that supersedes each criterion that is no longer due.
#[derive(Default)]
pub struct Successors(HashMap<Slug, HashMap<CriterionId, Slug>>);

impl Successors {
    pub fn among(index: &[SpecSummary], files: &dyn Snapshot) -> Self {
        let mut all = Self::default();
        // What git ignores is in no change, so nobody was asked about it.
        for spec in index.iter().filter(|spec| !files.is_ignored(&spec.path)) {
            let slug = spec.path.stem();
            for old in spec.supersedes.iter().filter(|old| !is_of(old, &spec.path)) {
                let rows = all.0.entry(old.spec.clone()).or_default();
                rows.insert(old.id, Slug::from_file_stem(slug));
            }
        }
        all
    }

    pub fn of(&self, spec: &RepoPath, id: CriterionId) -> Option<&Slug> {
        self.within(spec)?.get(&id)
    }

    pub(crate) fn within(&self, spec: &RepoPath) -> Option<&HashMap<CriterionId, Slug>> {
        let slug = || Slug::from_file_stem(&spec.stem().to_lowercase());
        (!self.0.is_empty()).then(slug).and_then(|slug| self.0.get(&slug))
    }

    /// Whether every criterion that the wish links to is superseded. `specs` are its task's.
    pub(crate) fn cover(&self, wish: &Wish, specs: &[&RepoPath]) -> bool {
        let is_superseded =
            |id: &CriterionId| specs.iter().any(|spec| self.of(spec, *id).is_some());
        !wish.links.is_empty() && wish.links.iter().all(is_superseded)
    }
}

fn is_of(criterion: &CriterionRef, spec: &RepoPath) -> bool {
    spec.stem().to_lowercase() == criterion.spec.as_str()
}

/// The row that `wanted` names.
pub fn find_criterion(
    files: &dyn Snapshot,
    index: &[SpecSummary],
    wanted: &CriterionRef,
) -> Result<Option<Criterion>, ReadError> {
    let Some(summary) = index.iter().find(|spec| is_of(wanted, &spec.path)) else {
        return Ok(None);
    };
    let spec = Document::<Spec>::read(files, &summary.path)?;
    Ok(spec.and_then(|spec| spec.parsed.criterion(wanted.id).cloned()))
}

/// A note for each criterion that the spec newly supersedes, or an error if there is no such one.
pub(crate) fn references(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    index: &[SpecSummary],
) -> Result<Vec<Finding>, ReadError> {
    let slug = document.slug();
    let landed = case.landed_spec(document)?;
    let has_landed = |old| landed.versions(document).any(|was| was.supersedes.contains(old));
    let mut findings = Vec::new();
    for old in document.parsed.supersedes.iter().filter(|old| !has_landed(*old)) {
        let place = document.place(&document.parsed.supersedes_span);
        let row = find_criterion(case.head, index, old)?.filter(|_| !is_of(old, &document.path));
        findings.push(match row {
            Some(row) => Finding::new(
                Code::Superseded,
                place,
                format!("{slug} supersedes {old}: {}", shortened(&row.requirement, 120)),
                "that criterion is no longer due, and its test may go",
            ),
            None => Finding::new(
                Code::UnknownReference,
                place,
                format!("{slug} supersedes {old}, and no other spec has that criterion"),
                "correct it; `accord status --all` lists the specs, and `accord spec show SLUG` \
                 the criteria of one",
            )
            .with_severity(Severity::Error),
        });
    }
    Ok(findings)
}

/// `supersedes` goes by name. So a new criterion may not take the name of a superseded one, which
/// would never be due, and a superseded one may not get another, under which it would be again.
fn misplaced(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    index: &[SpecSummary],
    successors: &Successors,
) -> Result<Vec<Finding>, ReadError> {
    let landed = case.landed_spec(document)?;
    let mut findings = Vec::new();
    for row in &document.parsed.criteria {
        let name = CriterionRef::new(document.path.stem(), row.id);
        let is_same = |was: &Criterion| wording(&was.requirement) == wording(&row.requirement);
        let is_new =
            !landed.versions(document).any(|was| was.criterion(row.id).is_some_and(is_same));
        let former = landed.former_path(document).and_then(|path| successors.of(path, row.id));
        let (message, help) = match (successors.of(&document.path, row.id), former) {
            (Some(successor), _) if is_new && has_landed(case, index, &name)? => (
                format!("{successor} supersedes an earlier {name}, so this one would never be due"),
                "give the spec another name, or the criterion another ID".to_owned(),
            ),
            (None, Some(successor)) => (
                format!("{successor} supersedes this criterion under the spec's former name"),
                format!("keep that name, or put {name} in the `supersedes` of {successor}"),
            ),
            _ => continue,
        };
        let finding =
            Finding::new(Code::UnknownReference, document.place(&row.id_span), message, help);
        findings.push(finding.with_severity(Severity::Error));
    }
    Ok(findings)
}

/// Whether a spec of the protected branch supersedes `old`.
fn has_landed(
    case: &GateInput<'_>,
    index: &[SpecSummary],
    old: &CriterionRef,
) -> Result<bool, ReadError> {
    for summary in index.iter().filter(|spec| spec.supersedes.contains(old)) {
        if let Some(spec) = Document::<Spec>::read(case.head, &summary.path)?
            && case.landed_spec(&spec)?.versions(&spec).any(|was| was.supersedes.contains(old))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Superseding lowers the bar, so it takes an approval whatever `require_approval` says.
pub(crate) fn judge(
    case: &GateInput<'_>,
    specs: &[JudgedSpec],
    (index, successors): (&[SpecSummary], &Successors),
    report: &mut ReportData,
) -> Result<(), ReadError> {
    let is_changed =
        |spec: &&JudgedSpec| case.change.is_some_and(|it| it.touches(&spec.summary.path));
    for judged in specs.iter().filter(is_changed).filter(|_| !successors.0.is_empty()) {
        if let Some(document) = Document::<Spec>::read(case.head, &judged.summary.path)? {
            report.findings.extend(misplaced(case, &document, index, successors)?);
        }
    }
    for judged in specs.iter().filter(|spec| !spec.summary.supersedes.is_empty()) {
        let Some(document) = Document::<Spec>::read(case.head, &judged.summary.path)? else {
            continue;
        };
        let mut findings = references(case, &document, index)?;
        if judged.state != SpecState::Approved {
            let is_note = |finding: &mut Finding| finding.code == Code::Superseded;
            let notes: Vec<Finding> = findings.extract_if(.., is_note).collect();
            let slug = &judged.slug;
            let help = format!("a person reads it and runs: accord spec approve {slug}");
            findings.extend(notes.into_iter().filter(|_| !case.policy.gate.require_approval).map(
                |note| {
                    let message = format!("this takes an approval: {}", note.message);
                    Finding::new(Code::ApprovalMissing, note.place, message, &help)
                },
            ));
        }
        report.findings.extend(findings);
    }
    Ok(())
}
