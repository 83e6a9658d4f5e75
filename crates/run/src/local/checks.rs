//! The deterministic checks after each round of building.

use std::time::Duration;

use accord_formats::config::CONFIG_FILE;
use accord_gate::{Code, Finding, Outcome, Selection, Target};
use accord_project::gate::{self, Range};
use accord_project::prove::{self, Proved};
use accord_project::{Fault, Result};
use accord_prove::process::{self, Ending};
use accord_prove::tail;

use super::{Turn, tests};
use crate::engine::{Brief, CheckResult, Checks, Goal};
use crate::goal_file;

pub(super) fn run(turn: &Turn<'_>) -> Result<Checks> {
    let checks = match &turn.state.start.goal {
        Goal::File(brief) => Ok(Checks { results: of_brief(turn, brief)?, ..Checks::default() }),
        _ => of_spec(turn),
    };
    match checks {
        // The builder can break what the gate needs, and then has to mend it.
        Err(error)
            if error.fault == Fault::Refused
                || error.place.as_ref().is_some_and(|place| place.path.as_str() != CONFIG_FILE) =>
        {
            Ok(Checks { refusals: vec![error.message], is_incomplete: true, ..Checks::default() })
        }
        checks => checks,
    }
}

fn of_brief(turn: &Turn<'_>, brief: &Brief) -> Result<Vec<CheckResult>> {
    let start = &turn.state.start;
    let mut changed = turn.tree.changed_since(&start.base)?;
    changed.retain(|path| start.worktree.join(path).exists());
    let timeout = Duration::from_secs(turn.local.home.settings()?.proof.timeout.get().into());
    let mut results = Vec::new();
    for check in
        brief.checks.iter().filter(|check| !turn.state.skipped_checks.contains(&check.name))
    {
        let command = goal_file::command(check, brief, &changed);
        results.push(turn.check(&check.name, command, check.must_pass, timeout)?);
    }
    // What a check leaves behind is no part of the work.
    turn.tree.restore(&turn.state.commit, &turn.tree.changed_since(&turn.state.commit)?)?;
    Ok(results)
}

fn of_spec(turn: &Turn<'_>) -> Result<Checks> {
    let proved = turn.prove()?;
    let result = |(target, trial): (&Target, &accord_gate::Trial)| CheckResult {
        name: target.to_string(),
        command: trial.command.clone(),
        passed: trial.outcome == Outcome::Passed,
        started: !matches!((target, trial.outcome), (Target::Check(_), Outcome::Broken)),
        must_pass: true,
        millis: 0,
        output: if trial.outcome == Outcome::Passed {
            String::new()
        } else {
            format!("it {}\n{}", trial.outcome, trial.output)
        },
    };
    let range = Range { base: Some(&turn.state.start.base), head: None };
    let report = gate::judge(&turn.work, &range, Selection::InScope)?.report;
    // Approvals are a person's, and markers are stripped on delivery.
    let is_for_agent = |finding: &&Finding| {
        finding.is_error()
            && !matches!(
                finding.code,
                Code::ApprovalMissing | Code::ReviewMarker | Code::ReviewOpen
            )
    };
    let line = |finding: &Finding| {
        format!(
            "{}:{}: {}; {}",
            finding.place.path, finding.place.line, finding.message, finding.help
        )
    };
    let refusals = report.findings.iter().filter(is_for_agent).map(line);
    Ok(Checks {
        results: proved.trials.iter().map(result).collect(),
        coverage: report.acceptance_coverage.iter().map(|row| serde_json::json!(row)).collect(),
        is_incomplete: report.acceptance_coverage.is_empty()
            || report.findings.iter().any(|finding| finding.code == Code::IncompleteScope),
        focus: report.expectations.iter().flat_map(|task| task.focus.clone()).collect(),
        refusals: tests::weakened(turn, &proved.report.needs).into_iter().chain(refusals).collect(),
    })
}

impl Turn<'_> {
    pub(super) fn prove(&self) -> Result<Proved> {
        let name = self.state.start.goal.spec().map(|slug| slug.as_str());
        prove::prove(
            &self.work,
            &prove::Request { name, all: false, red: false, junit: None, progress: self.report },
        )
    }

    fn check(
        &self,
        name: &str,
        command: String,
        must_pass: bool,
        timeout: Duration,
    ) -> Result<CheckResult> {
        let ran = process::run(process::shell(&command, self.tree.0), name, timeout, self.report)?;
        Ok(CheckResult {
            name: name.to_owned(),
            passed: ran.exit_code() == Some(0),
            started: !matches!(ran.ending, Ending::NotStarted | Ending::Exited(Some(126 | 127))),
            millis: u64::try_from(ran.took.as_millis()).unwrap_or(u64::MAX),
            output: tail(&ran.output()),
            command,
            must_pass,
        })
    }
}
