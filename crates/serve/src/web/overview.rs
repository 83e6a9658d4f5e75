//! The first page: the branch's verdict and what waits for a person, then every task, spec and run.

use std::path::PathBuf;

use accord_formats::delivery::Backend;
use accord_gate::ReviewItemStatus;
use accord_project::agents::questions;
use accord_project::author::spec;
use accord_project::inspect::branch::{Blockers, BranchVerdict};
use accord_project::inspect::promises::{self, Promise};
use accord_project::inspect::status;
use accord_project::judge::gate;
use accord_project::results::Either;
use accord_run::Submitted;
use accord_run::engine::RunId;
use accord_run::inspect::{RunSnapshot, UnreadableRun};
use schemars::JsonSchema;
use serde::Serialize;

use super::app::Context;
use super::reply::Reply;
use super::rows::{RunRow, SpecRow, TaskRow, page_path};
use super::waiting::{self, Waiting};

/// Everything in the repository. In each list, what is open or latest comes first.
#[derive(Serialize, JsonSchema)]
pub(super) struct Overview {
    branch: BranchVerdict,
    waiting: Vec<Waiting>,
    #[serde(flatten)]
    tasks: TaskList,
    #[serde(flatten)]
    specs: SpecList,
    #[serde(flatten)]
    runs: RunList,
    /// The review items that are open.
    reviews: Vec<ReviewItemStatus>,
    /// Those of this change that are resolved, or ask for nothing.
    settled_reviews: Vec<ReviewItemStatus>,
    /// How many landed criteria are not superseded. `/api/holds` lists them.
    promises: usize,
    /// The agent that a new run would use.
    backend: Backend,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TaskList {
    tasks: Vec<TaskRow>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpecList {
    specs: Vec<SpecRow>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RunList {
    runs: Vec<Either<RunRow, UnreadableRow>>,
}

/// A run whose journal cannot be read.
#[derive(Serialize, JsonSchema)]
struct UnreadableRow {
    run: RunId,
    page: String,
    #[serde(rename = "standing")]
    #[schemars(extend("const" = "broken"))]
    live_status: &'static str,
    /// Why the journal cannot be read.
    error: String,
}

pub(super) fn view(context: &Context<'_>) -> Reply<Overview> {
    let project = &context.project;
    let (branch, mut report) = status::with_verdict(project)?;
    let promises = promises::of(project, &report, &[])?.len();
    let runs = context.runs();
    let blockers = branch.blockers();

    let mut specs = specs_in_runs(context);
    let mut own = SpecRow::list(std::mem::take(&mut report.specs), &blockers);
    own.retain(|own| specs.iter().all(|draft| draft.report.spec != own.report.spec));
    own.sort_by_key(|spec| (spec.finished, !spec.blocks));
    let waiting = waiting::list(runs.iter().flatten(), &own, &questions::all(project)?, &report);
    specs.extend(own);
    let tasks = report.expectations.into_iter().map(|task| TaskRow::new(task, &blockers));
    let mut tasks = Vec::from_iter(tasks);
    tasks.sort_by_key(|task| (task.finished, !task.blocks));
    Ok(Overview {
        waiting,
        tasks: TaskList { tasks },
        specs: SpecList { specs },
        runs: RunList::new(runs),
        reviews: report.reviews,
        settled_reviews: report.settled_reviews,
        promises,
        backend: project.settings()?.agent.backend,
        branch,
    })
}

/// All promises, or those that one file or folder serves.
#[derive(Serialize, JsonSchema)]
pub(super) struct Holds {
    /// The path, from the repository's root. Empty for all promises.
    path: String,
    holds: Vec<Promise>,
}

pub(super) fn holds(context: &Context<'_>) -> Reply<Holds> {
    let project = &context.project.open_checkout(context.project.top()?)?;
    let report = gate::status(project)?.report;
    let path = (!context.name.is_empty()).then(|| PathBuf::from(&context.name));
    let holds = promises::of(project, &report, path.as_slice())?;
    Ok(Holds { path: context.name.clone(), holds })
}

pub(super) fn tasks(context: &Context<'_>) -> Reply<TaskList> {
    Ok(view(context)?.tasks)
}

pub(super) fn specs(context: &Context<'_>) -> Reply<SpecList> {
    Ok(view(context)?.specs)
}

pub(super) fn runs(context: &Context<'_>) -> Reply<RunList> {
    Ok(RunList::new(context.runs()))
}

impl RunList {
    fn new(runs: Vec<Result<RunSnapshot, UnreadableRun>>) -> Self {
        let row = |run| match run {
            Ok(run) => Either::First(RunRow::from(&run)),
            Err(UnreadableRun { id, error }) => Either::Second(UnreadableRow {
                page: page_path("runs", &id),
                run: id,
                live_status: "broken",
                error: error.message,
            }),
        };
        Self { runs: runs.into_iter().map(row).collect() }
    }
}

/// The specs that wait in a run's worktree, the latest first.
fn specs_in_runs(context: &Context<'_>) -> Vec<SpecRow> {
    let row = |draft: Submitted| {
        let report = spec::check(&draft.worktree, &[draft.spec.to_string()]).ok()?.report;
        let mut row = SpecRow::list(report.into_data().specs, &Blockers::default()).pop()?;
        row.run = Some(draft.journal.id);
        Some(row)
    };
    Submitted::all(&context.project).into_iter().rev().filter_map(row).collect()
}
