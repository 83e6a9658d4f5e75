//! `status`: what is open.

use std::collections::HashSet;

use accord_formats::{Slug, TaskId};
use accord_gate::{ReportData, SpecReport, SpecState};
use serde_json::{Value, json};

use crate::agents::questions::{self, Question};
use crate::judge::gate;
use crate::{Project, Result};

pub struct Status {
    pub report: ReportData,
    /// How many specs and tasks were left out.
    pub finished: usize,
    /// What agents have asked outside a run, and nobody has answered.
    pub questions: Vec<Question>,
}

/// With `all`, what is finished stays in.
pub fn read(project: &Project, all: bool) -> Result<Status> {
    let mut report = gate::status(project)?.report.into_data();
    let total = report.specs.len() + report.expectations.len();
    let needs_approval = report.policy.gate.require_approval;
    report.specs.retain(|spec| all || is_open(spec, needs_approval));
    let tasks: HashSet<&str> =
        report.specs.iter().flat_map(|it| &it.task).map(TaskId::as_str).collect();
    report.expectations.retain(|task| all || task.is_open() || tasks.contains(task.task.as_str()));
    let slugs: HashSet<&Slug> = report.specs.iter().map(|spec| &spec.spec).collect();
    report.acceptance_coverage.retain(|row| slugs.contains(&row.spec));
    let finished = total - report.specs.len() - report.expectations.len();
    let mut questions = questions::all(project)?;
    questions.retain(Question::is_open);
    Ok(Status { report, finished, questions })
}

impl Status {
    pub fn data(&self) -> Value {
        json!({
            "tasks": self.report.expectations,
            "specs": self.report.specs,
            "acceptanceCoverage": self.report.acceptance_coverage,
            "reviews": self.report.reviews,
            "questions": self.questions,
            "finished": self.finished,
        })
    }
}

/// A covered spec that has not landed is open for as long as it waits for a person, or was turned down.
pub fn is_open(spec: &SpecReport, needs_approval: bool) -> bool {
    match spec.state {
        SpecState::Approved => spec.is_open(),
        SpecState::Draft if spec.landed => spec.is_open(),
        SpecState::Draft => needs_approval || spec.is_open(),
        _ => true,
    }
}
