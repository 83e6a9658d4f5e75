//! `import`: another tool's plan becomes a PRD, a spec and a task.

mod foreign;
mod refresh;
mod source;
mod writer;

use std::path::{Path, PathBuf};

use accord_formats::prd::Basis;
use accord_formats::{RepoPath, Slug, TaskId};
use serde::Serialize;

use crate::author::generate::{Changes, LeftOut};
use crate::workspace::ignored::ignored_folders;
use crate::{Error, Project, Result, Warning};
use source::Source;
use writer::Writer;

/// Where Cursor keeps a repository's plans.
pub const PLANS: &str = ".cursor/plans";

pub struct Request {
    /// Files or folders, as typed. With none, every plan in [`PLANS`].
    pub paths: Vec<PathBuf>,
    /// Leave out the plans whose to-dos are all done or cancelled.
    pub only_open: bool,
    pub task: Task,
    pub dry_run: bool,
}

pub enum Task {
    NextFree,
    Named(TaskId),
    None,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub imported: Vec<Imported>,
    pub failed: Vec<Failed>,
    /// Left out because no to-do is open.
    pub finished: Vec<String>,
    pub dry_run: bool,
    /// What the gate is going to ask for.
    #[serde(skip)]
    pub gate: accord_formats::config::Gate,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Imported {
    pub source: String,
    pub slug: Slug,
    pub prd: RepoPath,
    /// `None` if the spec of an earlier import is gone.
    pub spec: Option<RepoPath>,
    /// The plan's to-dos.
    pub tasks: usize,
    pub criteria: usize,
    pub basis: Option<Basis>,
    pub task: Option<TaskId>,
    pub outcome: Outcome,
    /// What was written, or would be.
    pub files: Vec<RepoPath>,
    /// What importing again did to the spec's rows.
    #[serde(flatten)]
    pub changes: Changes,
    pub left_out: Vec<LeftOut>,
    /// Once an agent has filled in the spec, how it differs from the PRD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Vec<accord_gate::Finding>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Created,
    /// The PRD, the spec or the wishes took a change of the plan.
    Updated,
    Unchanged,
}

#[derive(Serialize)]
pub struct Failed {
    pub source: String,
    pub message: String,
    pub help: String,
}

/// A plan to choose from.
#[derive(Serialize)]
pub struct Listed {
    pub source: String,
    pub title: Option<String>,
    pub tasks: usize,
    pub open: usize,
    /// Why it cannot be imported.
    pub problem: Option<String>,
    #[serde(skip)]
    pub path: PathBuf,
}

pub fn list(project: &Project) -> Result<Vec<Listed>> {
    let listed = |path: PathBuf| {
        let read = source::read(project, &path);
        let plan = read.as_ref().ok().map(|reading| &reading.plan);
        let todos = || plan.iter().flat_map(|plan| &plan.todos);
        Listed {
            source: name_of(project, &path),
            title: plan.and_then(|plan| plan.title.clone()),
            tasks: todos().count(),
            open: todos().filter(|todo| todo.is_open()).count(),
            problem: read.as_ref().err().map(|error| error.message.clone()),
            path,
        }
    };
    Ok(cursor_plans(project)?.into_iter().map(listed).collect())
}

pub fn import(project: &Project, request: &Request) -> Result<Report> {
    let editor = project.editor()?;
    let mut report = Report {
        dry_run: request.dry_run,
        gate: editor.settings.gate.clone(),
        ..Report::default()
    };
    let mut paths = if request.paths.is_empty() { cursor_plans(project)? } else { Vec::new() };
    for typed in &request.paths {
        match source::expand(project, typed) {
            Ok(found) => paths.extend(found),
            Err(error) if request.paths.len() == 1 => return Err(error),
            Err(error) => report.fail(name_of(project, typed), error),
        }
    }
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| {
        seen.insert(project.folder.join(path).canonicalize().unwrap_or(path.clone()))
    });
    if paths.len() > 1 && matches!(request.task, Task::Named(_)) {
        return Err(Error::cannot(
            format!("`--task` names one task, and there are {} plans", paths.len()),
            "import one plan at a time, or leave out `--task`",
        ));
    }
    let mut writer = Writer::new(project, &editor, request)?;
    for path in &paths {
        let result = source::read(project, path).and_then(|reading| {
            let is_wanted = !(request.only_open && reading.plan.is_finished());
            is_wanted.then(|| writer.import(&reading)).transpose()
        });
        match result {
            Ok(Some(imported)) => report.imported.push(imported),
            Ok(None) => report.finished.push(name_of(project, path)),
            Err(error) if request.paths.len() == 1 && paths.len() == 1 => return Err(error),
            Err(error) => report.fail(name_of(project, path), error),
        }
    }
    if report.imported.iter().any(|imported| imported.outcome == Outcome::Created) {
        report.warnings = ignored_folders(project, &editor.settings)?;
    }
    Ok(report)
}

impl Report {
    fn fail(&mut self, source: String, error: Error) {
        self.failed.push(Failed::of(source, error));
    }
}

impl Failed {
    pub fn of(source: String, error: Error) -> Self {
        let causes = error.findings.iter().map(|finding| format!("; {}", finding.message));
        Self { source, message: error.message + &causes.collect::<String>(), help: error.help }
    }
}

fn cursor_plans(project: &Project) -> Result<Vec<PathBuf>> {
    let folder = project.top()?.join(PLANS);
    Ok(source::plans_below(&folder)?.iter().map(|plan| folder.join(plan)).collect())
}

fn name_of(project: &Project, typed: &Path) -> String {
    Source::find(project, typed).map_or_else(|_| typed.display().to_string(), |source| source.name)
}
