//! `status`: what is open, and what waits for a person.

use std::collections::HashSet;
use std::path::PathBuf;

use accord_formats::{Slug, TaskId};
use accord_gate::{
    Code, Coverage, ReportData, ReviewItemStatus, SpecReport, SpecState, TaskReport,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::branch::BranchVerdict;
use super::promises::{self, Promise};
use crate::agents::questions::{self, Question};
use crate::author::review::{self, ScanScope};
use crate::judge::gate;
use crate::{Project, Result};

/// The open work in the work tree.
#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// The tasks that are open, or that an open spec names.
    pub tasks: Vec<TaskReport>,
    /// The specs that are open.
    pub specs: Vec<SpecReport>,
    /// Every criterion of those specs.
    #[serde(rename = "acceptanceCoverage")]
    pub acceptance_coverage: Vec<Coverage>,
    /// The review items that are open.
    pub reviews: Vec<ReviewItemStatus>,
    /// The review items of this change that are resolved or ask for nothing. With `--all`, also those
    /// that have landed.
    #[serde(rename = "settledReviews")]
    pub settled_reviews: Vec<ReviewItemStatus>,
    /// With `--all`, each landed criterion that is not superseded. With paths, those that rest on
    /// one.
    pub holds: Vec<Promise>,
    /// What agents have asked outside a run, and nobody has answered.
    pub questions: Vec<Question>,
    /// How many finished specs and tasks were left out.
    pub finished: usize,
    /// Whether any spec, task or review item is open.
    #[serde(skip)]
    pub has_open_work: bool,
}

/// Reads the status. With `all`, finished work is listed too. `paths` are files whose promises are
/// wanted.
pub fn read(project: &Project, all: bool, paths: &[PathBuf]) -> Result<Status> {
    let mut report = gate::status(project)?.report.into_data();
    let holds =
        if all || !paths.is_empty() { promises::of(project, &report, paths)? } else { Vec::new() };
    let mut settled_reviews = std::mem::take(&mut report.settled_reviews);
    if all {
        let mut landed = review::settled(project)?;
        landed.retain(|item| settled_reviews.iter().all(|own| own.id != item.id));
        settled_reviews.extend(landed);
    }
    let needs_approval = report.policy.gate.require_approval;
    let total = report.specs.len() + report.expectations.len();
    let has_open_work = report.specs.iter().any(|spec| is_open(spec, needs_approval))
        || report.expectations.iter().any(TaskReport::is_open)
        || !report.reviews.is_empty();

    let mut specs = report.specs;
    specs.retain(|spec| all || is_open(spec, needs_approval));
    let named: HashSet<&str> = specs.iter().flat_map(|it| &it.task).map(TaskId::as_str).collect();
    let mut tasks = report.expectations;
    tasks.retain(|task| all || task.is_open() || named.contains(task.task.as_str()));
    let slugs: HashSet<&Slug> = specs.iter().map(|spec| &spec.spec).collect();
    let mut acceptance_coverage = report.acceptance_coverage;
    acceptance_coverage.retain(|row| slugs.contains(&row.spec));
    let mut questions = questions::all(project)?;
    questions.retain(Question::is_open);

    let finished = total - specs.len() - tasks.len();
    let reviews = report.reviews;
    Ok(Status {
        tasks,
        specs,
        acceptance_coverage,
        reviews,
        settled_reviews,
        holds,
        questions,
        finished,
        has_open_work,
    })
}

/// The verdict on the branch, and what the gate knows of every task and spec. The `reviews` include
/// the comments that hold up the branch and have no record yet.
pub fn with_verdict(project: &Project) -> Result<(BranchVerdict, ReportData)> {
    let (branch, all) =
        accord_parallel::both(|| BranchVerdict::read(project), || gate::status(project));
    let (branch, mut all) = (branch?, all?.report.into_data());
    let top = project.top()?;
    let marked = branch.findings.iter().filter(|finding| finding.code == Code::ReviewMarker);
    let paths = &Vec::from_iter(marked.map(|finding| top.join(finding.place.path.as_str())));
    if !paths.is_empty() {
        let comments = review::scan(project, &ScanScope { paths, exclude: &[] })?;
        all.reviews.extend(comments.into_iter().filter(|item| !item.recorded && item.is_open()));
    }
    Ok((branch, all))
}

/// Even a spec whose criteria are all covered is open while it waits for a person, or is rejected.
pub fn is_open(spec: &SpecReport, needs_approval: bool) -> bool {
    match spec.state {
        SpecState::Approved => spec.is_open(),
        SpecState::Draft if spec.landed => spec.is_open(),
        SpecState::Draft => needs_approval || spec.is_open(),
        _ => true,
    }
}

/// Why `spec` waits for a person's decision. `None` if it does not.
pub fn wait_reason(spec: &SpecReport, needs_approval: bool) -> Option<&'static str> {
    match spec.state {
        SpecState::PendingReview => Some("the spec is up for review"),
        SpecState::Escalated => {
            Some("the spec was returned once too often, so a person takes it over")
        }
        SpecState::Draft if needs_approval && !spec.malformed && !spec.landed => {
            Some("the spec is a draft, and its work cannot merge unapproved")
        }
        _ => None,
    }
}

/// Each REVIEW comment in the code, then each open item whose comment is gone.
pub fn review_items(project: &Project) -> Result<Vec<ReviewItemStatus>> {
    let mut items = review::scan(project, &ScanScope::default())?;
    let mut recorded = gate::status(project)?.report.into_data().reviews;
    recorded.retain(|item| items.iter().all(|marker| marker.id != item.id));
    items.extend(recorded);
    Ok(items)
}
