//! The first page: what waits for a person, then every task, spec and run.

use accord_formats::delivery::Backend;
use accord_gate::{ReviewItemStatus, SpecReport};
use accord_project::author::spec;
use accord_project::inspect::promises::{self, Promise};
use accord_project::inspect::status;
use accord_project::judge::gate;
use accord_project::results::Either;
use accord_run::Submitted;
use accord_run::engine::RunId;
use accord_run::inspect::{Attention, RunSnapshot, UnreadableRun};
use schemars::JsonSchema;
use serde::Serialize;

use super::app::Context;
use super::reply::Reply;
use super::rows::{RunRow, SpecRow, TaskRow, page_path, run_title};

/// Everything in the repository. In each list, what is open or latest comes first.
#[derive(Serialize, JsonSchema)]
pub(super) struct Overview {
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
    /// Each landed criterion that is not superseded.
    holds: Vec<Promise>,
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

/// A spec or a run that waits for a person.
#[derive(Serialize, JsonSchema)]
struct Waiting {
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunId>,
    /// Why it waits.
    reason: Option<String>,
    /// The label of its button.
    action: &'static str,
    /// Where the button leads.
    page: String,
}

pub(super) fn view(context: &Context<'_>) -> Reply<Overview> {
    let mut report = gate::status(&context.project)?.report.into_data();
    let holds = promises::of(&context.project, &report, &[])?;
    let runs = context.runs();
    let mut specs = specs_in_runs(context);
    report.specs.retain(|own| specs.iter().all(|draft| draft.report.spec != own.spec));
    report.specs.sort_by_key(|spec| !spec.is_open());
    report.expectations.sort_by_key(|task| !task.is_open());

    let needs_approval = report.policy.gate.require_approval;
    let waiting_specs = report.specs.iter().filter_map(|spec| waiting_spec(spec, needs_approval));
    let waiting = runs.iter().flatten().filter_map(waiting_run).chain(waiting_specs).collect();
    specs.extend(report.specs.into_iter().map(SpecRow::from));
    Ok(Overview {
        waiting,
        tasks: TaskList { tasks: report.expectations.into_iter().map(TaskRow::from).collect() },
        specs: SpecList { specs },
        runs: RunList::new(runs),
        reviews: report.reviews,
        settled_reviews: report.settled_reviews,
        holds,
        backend: context.project.settings()?.agent.backend,
    })
}

/// The promises that one file or folder serves.
#[derive(Serialize, JsonSchema)]
pub(super) struct Holds {
    /// The path, from the repository's root.
    path: String,
    holds: Vec<Promise>,
}

pub(super) fn holds(context: &Context<'_>) -> Reply<Holds> {
    let project = &context.project.open_checkout(context.project.top()?)?;
    let report = gate::status(project)?.report;
    let holds = promises::of(project, &report, &[(&context.name).into()])?;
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
        let mut row = SpecRow::from(report.into_data().specs.into_iter().next()?);
        row.run = Some(draft.journal.id);
        Some(row)
    };
    Submitted::all(&context.project).into_iter().rev().filter_map(row).collect()
}

fn waiting_spec(spec: &SpecReport, needs_approval: bool) -> Option<Waiting> {
    let reason = status::wait_reason(spec, needs_approval)?;
    Some(Waiting {
        title: spec.title.clone().unwrap_or_else(|| spec.spec.to_string()),
        run: None,
        reason: Some(reason.to_owned()),
        action: "Review the spec",
        page: page_path("specs", &spec.spec),
    })
}

fn waiting_run(run: &RunSnapshot) -> Option<Waiting> {
    let attention = run.attention()?;
    let action = match attention {
        Attention::ReviewSpec(_) => "Review the spec",
        Attention::ReviewCode => "Review the code",
        Attention::Answer => "Answer",
        Attention::Decide => "Decide",
        Attention::Resume => "Resume",
        Attention::Deliver => "Deliver",
    };
    let reason = match attention {
        Attention::Resume => Some("nothing is driving the run".into()),
        Attention::Deliver => Some("the work is approved, and not yet on your branch".into()),
        _ => run.state.reason(),
    };
    let page = match attention {
        Attention::ReviewSpec(spec) => page_path("specs", spec),
        _ => page_path("runs", &run.journal.id),
    };
    let title = run_title(&run.state);
    Some(Waiting { title, run: Some(run.journal.id.clone()), reason, action, page })
}
