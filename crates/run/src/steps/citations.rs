//! Holding a criterion to what it cites. Evidence is no part of the approved contract, so an agent
//! could otherwise cite something easier.

use accord_engine::{HandEdit, Step};
use accord_formats::spec::{Evidence, Spec};
use accord_formats::{CriterionId, RepoPath};
use accord_gate::{Coverage, RequiredTest};
use accord_project::Result;

use super::context::Context;
use crate::documents::is_set_aside;

type Citation = (CriterionId, Evidence);

/// A line for each check that a criterion cited when one of `steps` began, and does not cite now.
pub(super) fn dropped_checks(step: &Context<'_>, steps: &[Step]) -> Result<Vec<String>> {
    let Some(spec) = step.spec()? else { return Ok(Vec::new()) };
    let mut lines = Vec::new();
    for commit in steps.iter().filter_map(|earlier| step.input.work.started_at.get(earlier)) {
        for (id, evidence) in agreed_citations(step, &spec.path, commit)? {
            let is_dropped = (spec.parsed.criterion(id))
                .is_some_and(|row| !is_set_aside(row) && !row.evidence.contains(&evidence));
            let line = format!(
                "{id} must go on citing {evidence}; put it back under Evidence in {}",
                spec.path
            );
            if matches!(evidence, Evidence::Check(_)) && is_dropped && !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    Ok(lines)
}

/// A line for each covered criterion that no test or check shows, unless a person cited it so.
pub(super) fn unproven(
    step: &Context<'_>,
    rows: &[&Coverage],
    required_tests: &[RequiredTest],
) -> Result<Vec<String>> {
    let Some((path, approved)) = step.spec_path()?.zip(step.input.work.started_at.get(&Step::Plan))
    else {
        return Ok(Vec::new());
    };
    let by_person = agreed_citations(step, &path, approved)?;
    let has_test = |row: &Coverage| {
        required_tests.iter().any(|required| required.cited_by.is_criterion(&path, row.id))
    };
    let is_cited_by_agent =
        |row: &Coverage| row.evidence.iter().any(|it| !by_person.contains(&(row.id, it.clone())));
    let line = |row: &&Coverage| {
        let cited: Vec<String> = row.evidence.iter().map(Evidence::to_string).collect();
        format!("no test or check shows {}; an agent cited only {}", row.id, cited.join(", "))
    };
    Ok(rows
        .iter()
        .filter(|row| row.covered && !has_test(row) && is_cited_by_agent(row))
        .map(line)
        .collect())
}

/// The citations at `commit`, with those that a person has added or removed since.
fn agreed_citations(step: &Context<'_>, path: &RepoPath, commit: &str) -> Result<Vec<Citation>> {
    let at = |commit: &str| -> Vec<Citation> {
        let rows = step.document_at::<Spec>(commit, path).map(|spec| spec.parsed.criteria);
        let rows = rows.into_iter().flatten();
        rows.flat_map(|row| row.evidence.into_iter().map(move |it| (row.id, it))).collect()
    };
    let mut citations = at(commit);
    for HandEdit { before, after } in &step.input.hand_edits.commits {
        if step.tree.git.contains(after, commit)? && step.tree.git.contains("HEAD", after)? {
            let before = at(before);
            let after = at(after);
            citations.retain(|it| after.contains(it) || !before.contains(it));
            citations.extend(after.into_iter().filter(|it| !before.contains(it)));
        }
    }
    Ok(citations)
}
