//! The deterministic checks after each round of building.

use accord_formats::config::{CONFIG_FILE, Config, Strictness};
use accord_formats::delivery::Role;
use accord_gate::{CitedBy, Finding, MendedBy, Outcome, RequiredTest, Selection, Target, TestRun};
use accord_project::judge::gate::{self, Range};
use accord_project::prove::{self, Proved};
use accord_project::{ErrorKind, Result};
use accord_source::is_run_by_cargo;

use super::{Turn, causes, citations, clash, goal_checks, remarks, tests, undelivered};
use crate::engine::{CheckResult, Checks, Goal, Step};

pub(super) fn run(turn: &Turn<'_>) -> Result<Checks> {
    undelivered::without_ignored(turn, || run_once(turn))
}

fn run_once(turn: &Turn<'_>) -> Result<Checks> {
    let in_submodules = undelivered::in_submodules(turn)?;
    let checks = match &turn.state.start.goal {
        Goal::File(brief) => {
            Ok(Checks { results: goal_checks::run(turn, brief)?, ..Checks::default() })
        }
        _ => of_spec(turn),
    };
    let checks = checks.and_then(|checks| remarks::account_for(turn, checks));
    match checks {
        // The builder can break what the gate needs, and then has to mend it.
        Err(error)
            if error.kind == ErrorKind::Refused
                || error.place.as_ref().is_some_and(|place| place.path.as_str() != CONFIG_FILE) =>
        {
            Ok(Checks {
                refusals: vec![causes::with_causes(&error)],
                is_incomplete: true,
                ..Checks::default()
            })
        }
        checks => checks.map(|mut checks| {
            checks.refusals.extend(clash::unmerged(turn.state));
            checks.refusals.extend(in_submodules);
            checks
        }),
    }
}

fn of_spec(turn: &Turn<'_>) -> Result<Checks> {
    let proved = turn.prove()?;
    let later = turn.later()?;
    let range = Range { base: Some(&turn.state.start.base), head: None };
    let report = gate::judge(&turn.work, &range, Selection::InScope)?.report;
    let focus: Vec<_> = report.expectations.iter().flat_map(|task| task.focus.clone()).collect();
    let is_due = |need: &RequiredTest| match &need.owner {
        CitedBy::Criterion { id, .. } => !later.contains(id),
        CitedBy::Wish { id, .. } => focus.contains(id),
    };
    let result = |(target, trial): (&Target, &TestRun)| CheckResult {
        name: target.to_string(),
        command: trial.command.clone(),
        passed: trial.outcome == Outcome::Passed,
        started: turn.can_run(target, &report.policy)
            && !matches!((target, trial.outcome), (Target::Check(_), Outcome::Broken)),
        must_pass: proved.report.needs.iter().any(|need| need.target == *target && is_due(need)),
        millis: trial.millis,
        output: match trial.outcome {
            Outcome::Passed => String::new(),
            outcome => format!("it {outcome}\n{}", trial.output),
        },
    };
    // Nobody asks for a weaker spec or setting in a run, so the builder is told to undo those too.
    let is_for_agent =
        |finding: &&Finding| finding.is_error() && finding.code.mended_by() != MendedBy::Person;
    let mut refusals = tests::weakened(turn, &proved.report.needs)?;
    refusals.extend(citations::dropped_checks(turn, &[Step::Plan, Step::Red])?);
    refusals.extend(proved.edited.iter().map(|path| {
        format!(
            "{path} changed while the tests ran, so no result counts; tests must leave it alone"
        )
    }));
    refusals.extend(report.findings.iter().filter(is_for_agent).map(causes::line));
    let slug = turn.state.start.goal.spec();
    let own: Vec<_> =
        report.acceptance_coverage.iter().filter(|row| Some(&row.spec) == slug).collect();
    Ok(Checks {
        results: proved.trials.iter().map(result).collect(),
        coverage: own.iter().map(|row| serde_json::json!(row)).collect(),
        is_incomplete: own.is_empty()
            || own.iter().any(|row| row.is_open() && !later.contains(&row.id)),
        focus: focus.clone(),
        refusals,
        unproven: citations::unproven(turn, &own, &proved.report.needs)?,
        open_items: Vec::new(),
    })
}

impl Turn<'_> {
    /// A test that nothing can run is left to the gate, unless the gate asks for proof.
    pub(super) fn prove(&self) -> Result<Proved> {
        let path = self.spec_path()?;
        let red = self.state.step == Step::Checks
            && gate::policy(&self.work)?.proof.red == Strictness::Block;
        let name = path.as_ref().map(|path| path.as_str());
        let request = prove::Request { name, all: false, red, junit: None, progress: self.report };
        let proved = prove::prove_those(&self.work, &request, &|target, policy| {
            let is_run = policy.gate.require_proof || self.can_run(target, policy);
            if !is_run {
                (self.report)(&format!(
                    "{target} is not run: no Cargo.toml or `proof.command` covers it"
                ));
            }
            is_run
        });
        self.hide_caches()?;
        // What ran was an agent's code.
        self.undo_trespass(if self.state.step == Step::Red {
            Role::TestWriter
        } else {
            Role::Builder
        })?;
        proved
    }

    pub(super) fn can_run(&self, target: &Target, policy: &Config) -> bool {
        match target {
            Target::Check(_) => true,
            Target::Test { path, .. } if is_run_by_cargo(path) => {
                let mut folders = std::path::Path::new(path.as_str()).ancestors().skip(1);
                folders.any(|folder| self.tree.0.join(folder).join("Cargo.toml").exists())
            }
            Target::Test { .. } => prove::has_command(&self.work, policy, target).unwrap_or(false),
        }
    }
}
