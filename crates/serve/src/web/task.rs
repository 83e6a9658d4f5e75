//! A task's page, and the New task form.

use accord_formats::TaskId;
use accord_formats::task::{Level, TaskFile};
use accord_project::Error;
use accord_project::author::expect;
use accord_project::author::new::{self, Feature};
use accord_project::inspect::bundle;
use accord_project::inspect::trace::TracedWish;
use accord_project::judge::gate;
use accord_run::engine::Goal;
use serde::Deserialize;
use serde_json::json;

use super::overview::{spec_row, task_row};
use super::reply::{Answer, Failure};
use super::run::Run;
use super::{Visit, address, merged, steer};

pub(super) fn view(visit: &Visit<'_>) -> Answer {
    let project = &visit.project;
    let id = parse_id(&visit.name).map_err(Failure::not_found)?;
    let (wishes, judgement) = expect::show(project, &id).map_err(Failure::not_found)?;
    let mut specs = gate::status(project)?.report.into_data().specs;
    specs.retain(|spec| spec.task.as_ref() == Some(&id));
    // A task with several specs is found through any of them.
    let name = specs.first().map_or(id.as_str(), |spec| spec.path.as_str());
    let files = bundle::find(project, name)?.task_files;
    let request = files.iter().find(|path| {
        TaskFile::classify(path.file_name()).is_some_and(|(_, kind)| kind == TaskFile::Request)
    });
    let runs = Run::rows(visit, |goal| match goal {
        Goal::Task { task, .. } => *task == id,
        _ => specs.iter().any(|spec| Some(&spec.spec) == goal.spec()),
    });
    Ok(json!({
        "task": judgement.report.expectations.first().map(task_row),
        "request": request.map(|path| project.read(path)).transpose()?.flatten(),
        "wishes": wishes.iter().map(TracedWish::from).collect::<Vec<_>>(),
        "findings": judgement.report.findings,
        "specs": specs.iter().map(spec_row).collect::<Vec<_>>(),
        "runs": runs,
    }))
}

fn parse_id(typed: &str) -> Result<TaskId, Error> {
    typed.parse::<TaskId>().map_err(|help| Error::cannot(format!("`{typed}` is no task ID"), help))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTask {
    title: String,
    task: Option<String>,
    brief: Option<String>,
    #[serde(default)]
    wishes: Vec<String>,
    /// By default, whether it is autonomous.
    start: Option<bool>,
    #[serde(default)]
    autonomous: bool,
}

/// The task gets no spec: drafting one is its run's first step.
pub(super) fn create(visit: &Visit<'_>, form: NewTask) -> Answer {
    let is_said = |text: &String| !accord_formats::one_line(text).is_empty();
    if !is_said(&form.title) {
        return Err(Error::cannot("a task needs a title", "give it a few words").into());
    }
    let wishes: Vec<String> = form.wishes.into_iter().filter(is_said).collect();
    let feature = Feature {
        supersedes: Vec::new(),
        title: form.title,
        task: form.task.as_deref().map(parse_id).transpose()?,
        level: if wishes.is_empty() { Level::L1 } else { Level::L2 },
        brief: form.brief.filter(is_said),
        wishes,
        criteria: Vec::new(),
    };
    let made = new::scaffold(&visit.project, &feature)?;
    let task = &made.task;
    let mut more = json!({ "page": address("tasks", &made.task) });
    if form.start.unwrap_or(form.autonomous) {
        let run = steer::begin(visit, task.as_str(), form.autonomous).map_err(|mut error| {
            error
                .message
                .insert_str(0, &format!("the task {task} is made, but its run cannot start: "));
            error
        })?;
        more = json!({ "run": run, "page": address("runs", &run) });
    }
    Ok(merged(&made, more))
}
