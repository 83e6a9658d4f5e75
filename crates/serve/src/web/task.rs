//! A task's page, and the New task form.

use accord_formats::TaskId;
use accord_formats::task::Level;
use accord_project::Error;
use accord_project::author::new::{self, Feature, Scaffold};
use accord_project::inspect::branch::BranchVerdict;
use accord_project::inspect::task;
use accord_project::inspect::trace::{self, Trace};
use accord_run::engine::{Goal, RunId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::app::Context;
use super::reply::{HttpError, Reply};
use super::rows::{RunRow, SpecRow, TaskRow, page_path, run_rows};
use super::run_actions::start_run;

/// Everything about one task.
#[derive(Serialize, JsonSchema)]
pub(super) struct TaskPage {
    task: Option<TaskRow>,
    /// The text of its request file.
    request: Option<String>,
    branch: BranchVerdict,
    #[serde(flatten)]
    trace: Trace,
    specs: Vec<SpecRow>,
    /// The runs that work on it or on one of its specs, the latest first.
    runs: Vec<RunRow>,
}

pub(super) fn view(context: &Context<'_>) -> Reply<TaskPage> {
    let project = &context.project;
    let id = parse_id(&context.name).map_err(HttpError::bad_path)?;
    let branch = BranchVerdict::read(project)?;
    let mut trace = trace::trace_task(project, &id, &branch).map_err(HttpError::bad_path)?;
    let specs = std::mem::take(&mut trace.specs);
    let runs = run_rows(&context.runs(), |goal| match goal {
        Goal::Task { task, .. } => *task == id,
        _ => specs.iter().any(|spec| Some(&spec.spec) == goal.spec()),
    });
    let blockers = branch.blockers();
    Ok(TaskPage {
        task: trace.task.take().map(|task| TaskRow::new(task, &blockers)),
        request: task::request(project, &id, &specs)?,
        specs: SpecRow::list(specs, &blockers),
        trace,
        runs,
        branch,
    })
}

fn parse_id(typed: &str) -> Result<TaskId, Error> {
    typed.parse::<TaskId>().map_err(|help| Error::invalid(format!("`{typed}` is no task ID"), help))
}

/// A task that has just been created.
#[derive(Serialize, JsonSchema)]
pub(super) struct CreateReply {
    #[serde(flatten)]
    created: Scaffold,
    /// The run that was started for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunId>,
    /// The page to go to next.
    page: String,
}

/// The body of the New task form.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTask {
    title: String,
    task: Option<String>,
    brief: Option<String>,
    #[serde(default)]
    wishes: Vec<String>,
    /// Whether to start a run for it. The default is the value of `autonomous`.
    start: Option<bool>,
    #[serde(default)]
    autonomous: bool,
}

/// The task gets no spec: drafting one is its run's first step.
pub(super) fn create(context: &Context<'_>, form: NewTask) -> Reply<CreateReply> {
    let has_text = |text: &String| !accord_formats::one_line(text).is_empty();
    if !has_text(&form.title) {
        return Err(Error::invalid("a task needs a title", "give it a few words").into());
    }
    let wishes: Vec<String> = form.wishes.into_iter().filter(has_text).collect();
    let feature = Feature {
        supersedes: Vec::new(),
        title: form.title,
        task: form.task.as_deref().map(parse_id).transpose()?,
        level: Some(if wishes.is_empty() { Level::L1 } else { Level::L2 }),
        spec_only: false,
        brief: form.brief.filter(has_text),
        wishes,
        criteria: Vec::new(),
    };
    let created = new::scaffold(&context.project, &feature)?;
    let task = &created
        .task
        .clone()
        .ok_or_else(|| Error::failed("no task was written", "please report this"))?;
    if !form.start.unwrap_or(form.autonomous) {
        return Ok(CreateReply { page: page_path("tasks", task), created, run: None });
    }
    let run = start_run(context, task.as_str(), form.autonomous).map_err(|mut error| {
        error
            .message
            .insert_str(0, &format!("the task {task} is made, but its run cannot start: "));
        let mut error = HttpError::from(error);
        error.created = Some(task.clone());
        error
    })?;
    Ok(CreateReply { created, page: page_path("runs", &run), run: Some(run) })
}
