//! The red step: new tests must fail before there is code, and the builder may not weaken them.

use std::collections::BTreeMap;

use accord_engine::{Outcome, Step};
use accord_formats::spec::{Evidence, Spec};
use accord_formats::{CriterionId, Digest, RepoPath};
use accord_gate::{CitedBy, Outcome as TestOutcome, RequiredTest, Target};
use accord_project::Result;
use accord_source::{is_run_by_cargo, test_body};

use super::citations;
use super::context::Context;
use crate::documents::is_set_aside;

/// Runs the cited tests. Each new one must fail, and is then remembered as it is written.
pub(super) fn require_failing_tests(step: &Context<'_>) -> Result<Outcome> {
    let proved = step.prove()?;
    let later = step.later_criteria()?;
    let start = &step.input.start;
    let changed = step.tree.git.changed_since(&start.base)?;
    let is_written = |path: &RepoPath| changed.iter().any(|it| it == path.as_str());
    let approved = (step.spec_path()?.zip(step.input.work.started_at.get(&Step::Plan)))
        .and_then(|(path, commit)| step.document_at::<Spec>(commit, &path));
    let was_cited = |id, path: &RepoPath| {
        let row = approved.as_ref().and_then(|spec| spec.parsed.criterion(id));
        row.is_some_and(|row| !row.evidence.is_empty()) && !is_written(path)
    };
    let mut tests = BTreeMap::new();
    let mut problems = citations::dropped_checks(step, &[Step::Plan])?;
    for RequiredTest { target, cited_by: owner, .. } in &proved.report.required_tests {
        let (Target::Test { path, .. }, &CitedBy::Criterion { id, is_new, .. }) = (target, owner)
        else {
            continue;
        };
        let run = proved.test_runs.get(target);
        // 126 and 127 are the shell's codes for a program that it cannot find or start.
        let lacks_runner = run.is_some_and(|run| matches!(run.exit_code, Some(126 | 127)))
            || !step.can_run(target, &proved.report.policy);
        if let Some(run) = run.filter(|_| !is_run_by_cargo(path) && lacks_runner) {
            return Ok(Outcome::Failed {
                reason: format!("{target} cannot be run: {}", run.output),
            });
        }
        // Once there is code, a test that was written anew may well pass.
        let must_fail = is_new && step.input.iteration == 0 && !was_cited(id, path);
        if must_fail && run.is_some_and(|run| run.outcome == TestOutcome::Passed) {
            problems
                .push(format!("{target} passes before any code is written, so it shows nothing"));
        }
        let text = step.read(path).filter(|_| !later.contains(&id));
        tests.extend(text.and_then(|text| digest(target, &text)).map(|it| (key(target, id), it)));
    }
    for row in &proved.report.acceptance_coverage {
        let problem = row
            .evidence_problem
            .as_ref()
            .filter(|_| row.evidence.iter().filter_map(Evidence::path).any(is_written));
        problems.extend(problem.map(|problem| format!("{} {problem}", row.id)));
    }
    Ok(if problems.is_empty() {
        Outcome::Red { tests }
    } else {
        Outcome::Unusable { problems: problems.join("; ") }
    })
}

/// The name under which a test is remembered. It has the criterion, so that one test cannot be
/// swapped for another.
fn key(target: &Target, id: CriterionId) -> String {
    format!("{target} for {id}")
}

/// The file and the criterion in a [`key`].
fn parse_key(key: &str) -> (RepoPath, Option<CriterionId>) {
    let path = key.split("::").next().unwrap_or_default();
    (RepoPath::listed(path), key.rsplit(' ').next().and_then(|id| id.parse().ok()))
}

/// A digest of the test's body, and of the attributes and decorators that invert its result.
fn digest(target: &Target, text: &str) -> Option<Digest> {
    let Target::Test { path, scope, name } = target else { return None };
    let body = test_body(path, text.as_bytes(), scope, name)?;
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let heads = [format!("fn {name}("), format!("def {name}(")];
    let head = lines.iter().position(|line| heads.iter().any(|head| line.contains(head)));
    let above = lines[..head.map_or(0, |at| at + 1)].iter().rev().enumerate();
    let marks = above
        .take_while(|(distance, line)| *distance == 0 || !line.ends_with('}'))
        .take_while(|(distance, line)| *distance == 0 || !line.starts_with("def "))
        .flat_map(|(_, line)| {
            ["should_panic", "xfail", "expectedFailure"]
                .into_iter()
                .filter(|mark| line.starts_with(['#', '@']) && line.contains(mark))
        });
    Some(Digest::of(body.iter().map(String::as_str).chain(marks)))
}

/// A line for each test that failed first and is not cited as it was written.
pub(super) fn weakened_tests(
    step: &Context<'_>,
    required_tests: &[RequiredTest],
) -> Result<Vec<String>> {
    let spec = step.spec()?;
    let by_hand = &step.input.hand_edits.since_red;
    let written =
        step.input.work.started_at.get(&Step::Red).map_or("", |it| it.get(..10).unwrap_or(it));
    let mut lines = Vec::new();
    for (name, was) in &step.input.work.tests {
        let required = required_tests.iter().find(|required| match required.cited_by {
            CitedBy::Criterion { id, .. } => key(&required.target, id) == *name,
            CitedBy::Wish { .. } => false,
        });
        let (path, criterion) = parse_key(name);
        let now = required.and_then(|required| digest(&required.target, &step.read(&path)?));
        // A person may change a test, or set its criterion aside. Their version is then kept.
        let is_persons_version = by_hand
            .get(path.as_str())
            .and_then(|commit| step.text_at(commit, &path))
            .is_some_and(|theirs| {
                required.map_or(
                    step.read(&path).as_deref().map(str::trim_end) == Some(theirs.trim_end()),
                    |required| digest(&required.target, &theirs) == now,
                )
            });
        let row = criterion.and_then(|id| spec.as_ref()?.parsed.criterion(id));
        if now.as_ref() != Some(was) && !is_persons_version && !row.is_some_and(is_set_aside) {
            lines.push(format!(
                "the test {name} was changed, skipped, removed or is no longer cited; restore it \
                 from `git show {written}:{path}`, and cite it"
            ));
        }
    }
    Ok(lines)
}

/// The files with the test writer's tests that have changed since, perhaps only in a helper.
pub(super) fn touched_test_files(step: &Context<'_>) -> Result<Vec<String>> {
    let Some(written) = step.input.work.started_at.get(&Step::Red) else { return Ok(Vec::new()) };
    let mut files = step.tree.git.changed_since(written)?;
    files.retain(|file| {
        step.input.work.tests.keys().any(|test| test.starts_with(&format!("{file}::")))
    });
    Ok(files)
}
