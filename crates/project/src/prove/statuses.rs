//! Updates the Status cells of specs to match the results.

use std::collections::HashMap;

use accord_formats::config::StrengthRule;
use accord_formats::spec::{Criterion, CriterionStatus, Spec, Strength, edit};
use accord_formats::{CriterionId, RepoPath, Slug};
use accord_gate::{
    CitedBy, Coverage, Document, Outcome, Report, StrengthCheck, Target, TestStrength, Tried,
};
use accord_prove::TestResults;
use serde::Serialize;

use crate::{Project, Result};

/// A criterion whose status `prove` changed.
#[derive(Serialize, schemars::JsonSchema)]
pub struct StatusChange {
    /// The spec that has it.
    pub spec: Slug,
    /// The criterion.
    pub id: CriterionId,
    /// Its status before. `None` if the cell could not be read.
    pub from: Option<CriterionStatus>,
    /// Its status now.
    pub to: CriterionStatus,
}

/// The status that the results give a criterion, if it differs. `cited` is its evidence that can be
/// run.
fn new_status(
    row: &Coverage,
    cited: &[&Target],
    test_runs: &TestResults,
) -> Option<CriterionStatus> {
    let passes: Vec<bool> = (cited.iter())
        .map(|target| test_runs.get(*target).map(|test_run| test_run.outcome == Outcome::Passed))
        .collect::<Option<_>>()?;
    let is_sound = row.evidence_problem.is_none() && !passes.contains(&false);
    match (row.status?, is_sound, passes.contains(&true)) {
        (CriterionStatus::Waived | CriterionStatus::Deferred, ..) => None,
        (CriterionStatus::Implemented, false, true) => Some(CriterionStatus::Partial),
        (CriterionStatus::Implemented, false, false) => Some(CriterionStatus::InProgress),
        (CriterionStatus::Implemented, true, _) => None,
        (_, true, true) => Some(CriterionStatus::Implemented),
        _ => None,
    }
}

/// Each criterion that was tried on wrong versions, with the result that counts for it.
pub(super) fn strengths<'r>(
    report: &'r Report,
    test_runs: &TestResults,
) -> Vec<(&'r StrengthCheck, &'r Target, Tried)> {
    let deciding = |check: &'r StrengthCheck| {
        let all = check
            .tests
            .iter()
            .map(|test| (test, test_runs.get(test).and_then(|it| it.strength.as_deref().cloned())));
        TestStrength::deciding(all.collect()).map(|(test, strength)| (check, test, strength.result))
    };
    report.strength_checks.iter().filter_map(deciding).collect()
}

/// The criteria that do not count, because their evidence noticed no wrong version.
pub(super) fn too_weak<'r>(report: &'r Report, test_runs: &TestResults) -> Vec<&'r CitedBy> {
    let blocks = report.policy.proof.strength == StrengthRule::Block;
    let mut all = strengths(report, test_runs);
    all.retain(|(.., result)| blocks && result.strength() == Strength::Unnoticed);
    all.into_iter().map(|(check, ..)| &check.cited_by).collect()
}

/// Rewrites the cells. A spec that `has_landed` is never marked down.
pub(super) fn update(
    project: &Project,
    report: &Report,
    test_runs: &TestResults,
    has_landed: &dyn Fn(&RepoPath) -> bool,
) -> Result<Vec<StatusChange>> {
    let editor = project.editor()?;
    let mut changes = Vec::new();
    let mut rows = HashMap::<&Slug, Vec<&Coverage>>::new();
    // What has landed keeps its record; the gate refuses a change that breaks it.
    for row in
        report.acceptance_coverage.iter().filter(|it| !it.landed && it.superseded_by.is_none())
    {
        rows.entry(&row.spec).or_default().push(row);
    }
    let mut cited = HashMap::<_, Vec<&Target>>::new();
    for required in &report.required_tests {
        if let CitedBy::Criterion { spec, id, .. } = &required.cited_by {
            cited.entry((spec, *id)).or_default().push(&required.target);
        }
    }
    let too_weak = too_weak(report, test_runs);
    for spec in &report.specs {
        let Some(rows) = rows.get(&spec.spec) else { continue };
        let old = Document::<Spec>::read(&editor.disk, &spec.path)?;
        let Some(old) = old.filter(|old| !old.is_malformed()) else { continue };
        let mut edits: Vec<(&Criterion, CriterionStatus)> = Vec::new();
        let is_weak =
            |row: &Coverage| too_weak.iter().any(|it| it.is_criterion(&spec.path, row.id));
        for judged in rows.iter().filter(|row| !is_weak(row)) {
            // The results say nothing of a row that was edited while the tests ran.
            let row = old.parsed.criterion(judged.id).filter(|row| {
                (row.status, &row.evidence, &row.requirement)
                    == (judged.status, &judged.evidence, &judged.requirement)
            });
            let cited = cited.get(&(&spec.path, judged.id)).map_or(&[][..], Vec::as_slice);
            edits.extend(row.zip(new_status(judged, cited, test_runs)));
        }
        edits.retain(|(_, to)| *to == CriterionStatus::Implemented || !has_landed(&spec.path));
        if edits.is_empty() {
            continue;
        }
        let splices = edits.iter().filter_map(|(row, to)| edit::set_status(&old.text, row, *to));
        editor.save(&old, old.text.spliced(splices.collect()), |new| {
            edits
                .iter()
                .all(|(row, to)| new.criterion(row.id).and_then(|now| now.status) == Some(*to))
        })?;
        changes.extend(edits.iter().map(|&(row, to)| StatusChange {
            spec: spec.spec.clone(),
            id: row.id,
            from: row.status,
            to,
        }));
    }
    Ok(changes)
}
