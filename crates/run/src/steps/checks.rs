//! The checks step: the tests, the checks and the gate, after each round of building.

use accord_engine::{CheckResult, Checks, CoverageRow, Goal, Step};
use accord_formats::config::CONFIG_FILE;
use accord_formats::spec::Strength;
use accord_gate::{
    CitedBy, Coverage, Finding, FixedBy, Outcome, RequiredTest, Selection, Target, TestRun,
};
use accord_project::judge::gate::{self, Range};
use accord_project::{ErrorKind, Result};

use super::context::Context;
use super::{citations, goal_checks, red, undelivered};
use crate::documents::{describe_finding, describe_refusal};
use crate::remarks;
use crate::worktree::conflicts;

pub(super) fn run(step: &Context<'_>) -> Result<Checks> {
    undelivered::without_ignored(step, || run_once(step))
}

fn run_once(step: &Context<'_>) -> Result<Checks> {
    let in_submodules = undelivered::in_submodules(step)?;
    let checks = match &step.input.start.goal {
        Goal::File(goal) => {
            Ok(Checks { results: goal_checks::run(step, goal)?, ..Checks::default() })
        }
        _ => check_spec(step),
    };
    let checks = checks.and_then(|mut checks| {
        remarks::add_to_checks(&step.project, step.tree, step.input, &mut checks)?;
        Ok(checks)
    });
    match checks {
        // The builder can break what the gate needs, and then has to fix it.
        Err(error)
            if error.kind == ErrorKind::Refused
                || error.place.as_ref().is_some_and(|place| place.path.as_str() != CONFIG_FILE) =>
        {
            Ok(Checks {
                refusals: vec![describe_refusal(&error)],
                is_incomplete: true,
                ..Checks::default()
            })
        }
        checks => checks.map(|mut checks| {
            checks.refusals.extend(conflicts::unmerged(step.tree, &step.input.hand_edits.unmerged));
            checks.refusals.extend(in_submodules);
            checks
        }),
    }
}

fn check_spec(step: &Context<'_>) -> Result<Checks> {
    let proved = step.prove()?;
    let later = step.later_criteria()?;
    let range = Range { base: Some(&step.input.start.base), head: None };
    let report = gate::judge(&step.project, &range, Selection::InScope)?.report;
    let focus: Vec<_> = report.expectations.iter().flat_map(|task| task.focus.clone()).collect();
    let is_due = |required: &RequiredTest| match &required.cited_by {
        CitedBy::Criterion { id, .. } => !later.contains(id),
        CitedBy::Wish { id, .. } => focus.contains(id),
    };
    let result = |(target, run): (&Target, &TestRun)| CheckResult {
        name: target.to_string(),
        command: run.command.clone(),
        passed: run.outcome == Outcome::Passed,
        started: step.can_run(target, &report.policy)
            && !matches!((target, run.outcome), (Target::Check(_), Outcome::Broken)),
        must_pass: proved
            .report
            .required_tests
            .iter()
            .any(|required| required.target == *target && is_due(required)),
        millis: run.millis,
        output: match run.outcome {
            Outcome::Passed => String::new(),
            outcome => format!("it {outcome}\n{}", run.output),
        },
    };
    // This includes a weakened spec or setting, which the builder is to undo.
    let is_for_agent =
        |finding: &&Finding| finding.is_error() && finding.code.fixed_by() != FixedBy::Person;
    let mut refusals = red::weakened_tests(step, &proved.report.required_tests)?;
    refusals.extend(citations::dropped_checks(step, &[Step::Plan, Step::Red])?);
    refusals.extend(proved.edited.iter().map(|path| {
        format!(
            "{path} changed while the tests ran, so no result counts; tests must leave it alone"
        )
    }));
    // Without `require_proof` the gate reads no results, and would only say that a row is open.
    if proved.has_weak_test() && !report.policy.gate.require_proof {
        let weak =
            proved.strengths().into_iter().filter(|it| it.2.strength() == Strength::Unnoticed);
        refusals.extend(weak.map(|(check, test, result)| {
            format!("{} cites `{test}`, which {result}; {}", check.cited_by, result.help())
        }));
    }
    refusals.extend(report.findings.iter().filter(is_for_agent).map(describe_finding));
    let slug = step.input.start.goal.spec();
    let own: Vec<_> =
        report.acceptance_coverage.iter().filter(|row| Some(&row.spec) == slug).collect();
    Ok(Checks {
        results: proved.test_runs.iter().map(result).collect(),
        coverage: own.iter().copied().map(stored_row).collect(),
        is_incomplete: own.is_empty()
            || own.iter().any(|row| row.is_open() && !later.contains(&row.id)),
        focus: focus.clone(),
        refusals,
        unproven: citations::unproven(step, &own, &proved.report.required_tests)?,
        open_items: Vec::new(),
    })
}

/// The gate's row as a run stores it. The pattern names every field, so that a new one is not
/// forgotten here.
fn stored_row(row: &Coverage) -> CoverageRow {
    let Coverage {
        spec,
        id,
        requirement,
        status,
        covered,
        evidence,
        phase,
        landed,
        superseded_by,
        strength,
        evidence_problem: _,
    } = row;
    CoverageRow {
        spec: spec.clone(),
        id: *id,
        requirement: requirement.clone(),
        status: *status,
        covered: *covered,
        evidence: evidence.iter().map(ToString::to_string).collect(),
        phase: *phase,
        landed: Some(*landed),
        superseded_by: Some(superseded_by.clone()),
        strength: Some(*strength),
        unknown_fields: serde_json::Map::new(),
    }
}
