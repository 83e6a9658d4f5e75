//! `spec check | set | waive | accept`: checks specs, and edits the row of one criterion.

use accord_formats::contract::{acceptance_digest, waiver_digest};
use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec, edit};
use accord_formats::{CriterionId, Digest, RepoPath, Slug};
use accord_gate::{Code, Document, Finding, Selection, Snapshot};

use super::{evidence, progress};
use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::gate;
use crate::judge::request::GateRequest;
use crate::workspace::editor::malformed;
use crate::workspace::lookup::{find_spec, open_spec};
use crate::{Error, GateResult, Project, Result};

/// Checks that the named specs, or all, are well formed and that their claims hold. An open
/// criterion is no error here.
pub fn check(project: &Project, names: &[String]) -> Result<GateResult> {
    let (disk, _, layout) = project.on_disk()?;
    let mut specs =
        names.iter().map(|name| find_spec(&layout, &disk, name)).collect::<Result<Vec<_>>>()?;
    if names.is_empty() {
        specs.extend(disk.spec_index(&layout)?.into_iter().map(|spec| spec.path));
    }
    if specs.is_empty() {
        let message = format!(
            "there is no spec to check in {}",
            layout.spec_folders().first().map_or("", |folder| folder.as_str())
        );
        return Err(Error::not_found(message, "`accord new TITLE` starts one"));
    }
    GateRequest::for_status(project)?.selecting(Selection::CheckSpecs(specs)).judge()
}

/// The new cells of a criterion's row.
pub struct RowChange<'a> {
    /// Its status.
    pub status: CriterionStatus,
    /// Its evidence; each item may itself be a list. With none, the cell stays as it is.
    pub evidence: &'a [String],
}

/// A criterion after an edit, and what the gate makes of it.
pub struct EditedRow {
    /// The spec's slug.
    pub slug: Slug,
    /// The spec's file.
    pub path: RepoPath,
    /// The criterion as it now is.
    pub row: Criterion,
    /// How many criteria the spec has.
    pub criteria: usize,
    /// How many of them are covered.
    pub covered: usize,
    /// Why the gate would not accept what the row now claims, even if its tests pass.
    pub findings: Vec<Finding>,
    /// Whether its tests have yet to be run.
    pub needs_proof: bool,
    /// The decision that was recorded with the edit, if any.
    pub decision: Option<Decision>,
}

/// Sets the status and evidence of the criterion `id` in the spec `name`.
pub fn set(
    project: &Project,
    name: &str,
    id: CriterionId,
    change: &RowChange<'_>,
) -> Result<EditedRow> {
    edit_row(project, name, id, change, None)
}

/// Records a person's decision to drop a criterion or, with `defer`, to postpone it.
pub fn waive(
    project: &Project,
    name: &str,
    id: CriterionId,
    defer: bool,
    options: DecisionOptions<'_>,
) -> Result<EditedRow> {
    options.require_reason()?;
    let status = if defer { CriterionStatus::Deferred } else { CriterionStatus::Waived };
    edit_row(project, name, id, &RowChange { status, evidence: &[] }, Some(options))
}

/// Records a person's decision that `evidence`, or else what the criterion cites, shows it to be
/// met.
pub fn accept(
    project: &Project,
    name: &str,
    id: CriterionId,
    evidence: &[String],
    options: DecisionOptions<'_>,
) -> Result<EditedRow> {
    options.require_reason()?;
    let change = RowChange { status: CriterionStatus::Implemented, evidence };
    edit_row(project, name, id, &change, Some(options))
}

/// The decision that giving `row` its status amounts to, and the digest of what is decided.
fn decision_for(row: &Criterion) -> Result<(DecisionKind, Digest)> {
    if row.status != Some(CriterionStatus::Implemented) {
        return Ok((DecisionKind::Waive { criterion: row.id }, waiver_digest(row)));
    }
    if row.evidence.is_empty() {
        let message = format!("{} cites no evidence, so there is nothing to accept", row.id);
        return Err(Error::refused(message, "say what you saw: --evidence \"manual: …\""));
    }
    Ok((DecisionKind::Accept { criterion: row.id }, acceptance_digest(row)))
}

/// Edits the row. With `options`, the edit is recorded as a person's decision too.
fn edit_row(
    project: &Project,
    name: &str,
    id: CriterionId,
    change: &RowChange<'_>,
    options: Option<DecisionOptions<'_>>,
) -> Result<EditedRow> {
    let editor = project.editor()?;
    let old = open_spec(&editor.layout, &editor.disk, name)?;
    let Some(row) = old.parsed.criterion(id) else {
        let known: Vec<String> = old.parsed.criteria.iter().map(|row| row.id.to_string()).collect();
        let unknown = || {
            Error::not_found(
                format!("{} has no criterion {id}", old.slug()),
                format!("its criteria are: {}", known.join(", ")),
            )
        };
        return Err(if old.is_malformed() { malformed(&old) } else { unknown() });
    };
    let folder = old.path.parent();
    let given: Vec<Evidence> = change
        .evidence
        .iter()
        .flat_map(|list| Evidence::parse_argument(list, &folder))
        .map(|item| evidence::locate(project, item))
        .collect();
    // Before the work starts, a row may name the test that is to be written.
    if change.status != CriterionStatus::NotImplemented {
        evidence::require(project, &given)?;
    }
    let evidence = if change.evidence.is_empty() { row.evidence.clone() } else { given };
    let splices = edit::set_status(&old.text, row, change.status)
        .into_iter()
        .chain(edit::set_evidence(&old.text, row, &evidence));
    let decide = |options| {
        let mut edited = row.clone();
        edited.status = Some(change.status);
        edited.evidence = evidence.clone();
        let (kind, digest) = decision_for(&edited)?;
        decide::create(project, &editor.disk, old.subject(), kind, digest, options)
    };
    let decision = options.map(decide).transpose()?;
    let saved = decide::write_with(&editor, decision.as_ref(), || {
        editor.save(&old, old.text.spliced(splices.collect()), |new| {
            new.criterion(id)
                .is_some_and(|now| now.status == Some(change.status) && now.evidence == evidence)
        })
    })?;
    let row = saved.parsed.criterion(id).unwrap_or(row).clone();
    progress::update(&editor, &[&saved.path], &[])?;
    drop(editor);
    assess(project, &saved, row, decision)
}

/// What the gate makes of `row`, now that it is saved.
fn assess(
    project: &Project,
    saved: &Document<Spec>,
    row: Criterion,
    decision: Option<Decision>,
) -> Result<EditedRow> {
    let path = saved.path.clone();
    let selection = Selection::Only { specs: vec![path.clone()], tasks: Vec::new() };
    let report = gate::judge(project, &gate::Range::default(), selection)?.report.into_data();
    let line = saved.text.line_number(row.id_span.start);
    // The word `waived` alone covers nothing. Whoever typed it must be told so.
    let is_set_aside =
        matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred));
    let is_about_row = |finding: &Finding| {
        finding.place.path == path
            && finding.place.line == line
            && finding.code != Code::Waived
            && (is_set_aside || finding.code != Code::IncompleteScope)
    };
    let (unproven, findings): (Vec<Finding>, _) = report
        .findings
        .into_iter()
        .filter(is_about_row)
        .partition(|finding| matches!(finding.code, Code::ProofMissing | Code::ProofStale));
    Ok(EditedRow {
        slug: saved.slug(),
        needs_proof: !unproven.is_empty(),
        decision,
        row,
        criteria: report.specs.iter().map(|spec| spec.criteria).sum(),
        covered: report.acceptance_coverage.iter().filter(|row| row.covered).count(),
        findings,
        path,
    })
}
