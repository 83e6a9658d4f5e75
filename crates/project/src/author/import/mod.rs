//! `import`: turns another tool's plan into a PRD, a spec and a task, and tests into a spec.

mod find;
mod refresh;
mod report;
mod request;
mod source;
mod spec_folder;
mod test_files;
mod writer;

use std::path::{Path, PathBuf};

use accord_os::RealPath;
use serde::Serialize;

use crate::workspace::ignored::ignored_folders;
use crate::{Error, Project, Result};
pub use report::{Failed, Imported, Outcome, Report};
pub use request::{Request, Task};
use source::Source;
use writer::Writer;

/// Where Cursor keeps a repository's plans.
pub const PLANS: &str = ".cursor/plans";

/// A plan to choose from.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Listed {
    /// The plan's path, for display.
    pub source: String,
    /// Its title, if it has one.
    pub title: Option<String>,
    /// How many to-dos it has.
    pub tasks: usize,
    /// How many of them are open.
    pub open: usize,
    /// Why it cannot be imported.
    pub problem: Option<String>,
    /// Its file.
    #[serde(skip)]
    pub path: PathBuf,
}

/// The plans in [`PLANS`].
pub fn list(project: &Project) -> Result<Vec<Listed>> {
    let listed = |path: PathBuf| {
        let read = find::read(project, &path);
        let plan = read.as_ref().ok().map(|loaded| &loaded.plan);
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

/// Imports each plan of `request`. If there are several, one that fails does not stop the others.
pub fn import(project: &Project, request: &Request) -> Result<Report> {
    let editor = project.editor()?;
    let mut report = Report {
        dry_run: request.dry_run,
        gate: editor.settings.gate.clone(),
        ..Report::default()
    };
    let mut paths = if request.paths.is_empty() { cursor_plans(project)? } else { Vec::new() };
    for typed in &request.paths {
        if let Some(found) = test_files::TestFiles::at(project, &editor, typed)? {
            match found.import(project, &editor, request.dry_run) {
                Ok(imported) => report.imported.push(imported),
                Err(error) if request.paths.len() == 1 => return Err(error),
                Err(error) => report.fail(name_of(project, typed), error),
            }
            continue;
        }
        match find::expand(project, typed) {
            Ok(found) => paths.extend(found),
            Err(error) if request.paths.len() == 1 => return Err(error),
            Err(error) => report.fail(name_of(project, typed), error),
        }
    }
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(project.folder.join(path).real_path().unwrap_or(path.clone())));
    if paths.len() > 1 && matches!(request.task, Task::Named(_)) {
        return Err(Error::invalid(
            format!("`--task` names one task, and there are {} plans", paths.len()),
            "import one plan at a time, or leave out `--task`",
        ));
    }
    let mut writer = Writer::new(project, &editor, request)?;
    for path in &paths {
        let result = find::read(project, path).and_then(|loaded| {
            let is_wanted = !(request.only_open && loaded.plan.is_finished());
            is_wanted.then(|| writer.import(&loaded)).transpose()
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

fn cursor_plans(project: &Project) -> Result<Vec<PathBuf>> {
    let folder = project.top()?.join(PLANS);
    Ok(find::plans_below(&folder)?.iter().map(|plan| folder.join(plan)).collect())
}

fn name_of(project: &Project, typed: &Path) -> String {
    Source::find(project, typed).map_or_else(|_| typed.display().to_string(), |source| source.name)
}
