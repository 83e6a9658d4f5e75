//! Chooses the specs and tasks in scope, and logs why each one is.

use std::collections::BTreeSet;
use std::fmt;

use accord_formats::decision::{FOLDER, Subject};
use accord_formats::task::{TaskFile, task_of_prd};
use accord_formats::{RepoPath, TaskId};

use super::file_edit::FileEdit;
use super::names::{Names, TrailerKind};
use crate::documents::{Document, FileKind, Layout, ReadError, SpecSummary, TaskRef, TaskText};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput, Rename, Selection};

/// The specs and tasks that are judged in full.
#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) specs: BTreeSet<RepoPath>,
    pub(crate) tasks: BTreeSet<TaskRef>,
    /// The tasks that are here only because everything is judged.
    pub(crate) unrelated_tasks: BTreeSet<TaskRef>,
}

impl Scope {
    /// The scope for the input's selection. `findings` gets each trailer that names nothing.
    pub(crate) fn find(
        input: &GateInput<'_>,
        index: &[SpecSummary],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, ReadError> {
        let mut scope = Self::default();
        let asked_for = format_args!("the command asks for it");
        match (input.selection, input.change) {
            (Selection::Only { specs, tasks }, _) => {
                scope.add_specs(specs, asked_for);
                scope.add_tasks(tasks.iter().cloned(), asked_for);
            }
            (Selection::CheckSpecs(specs), _) => scope.add_specs(specs, asked_for),
            (Selection::InScope, Some(change)) => {
                scope = Self::of_change(input, change, index, findings)?;
            }
            (Selection::All, change) | (Selection::InScope, change @ None) => {
                let why = match input.selection {
                    Selection::All => "the command asks for all",
                    _ => "there is no base to compare with",
                };
                log::debug!("every spec and task is in scope: {why}");
                scope.specs.extend(index.iter().map(|spec| spec.path.clone()));
                scope.tasks.extend(input.head.tasks(input.layout)?.iter().cloned());
                if let Some(change) = change {
                    let own = Self::of_change(input, change, index, findings)?;
                    scope.unrelated_tasks = &scope.tasks - &own.tasks;
                }
            }
        }
        Ok(scope)
    }

    fn of_change(
        input: &GateInput<'_>,
        change: &Change<'_>,
        index: &[SpecSummary],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, ReadError> {
        let mut scope = Self::default();
        let renames = input.renames(change)?;
        let renamed = &only_renamed(input, change, index, &renames)?;
        for path in &change.paths {
            let edit = FileEdit { base: change.base, head: input.head, path, renamed };
            scope.add_for_path(input, index, &edit)?;
        }
        let names = Names::new(change, |branch| input.policy.gate.protected.matches_branch(branch));
        scope.add_named_by_branches(input, &names, index)?;
        for (kind, name) in &names.trailers {
            let is_renamed = renames.iter().any(|it| it.from.name().eq_ignore_ascii_case(name));
            if !scope.add_named_by_trailer(input, name, index)? && !is_renamed {
                findings.extend(unknown_trailer(input.layout, *kind, name));
            }
        }
        scope.add_linked(input, index)?;
        Ok(scope)
    }

    fn add_specs<'a>(
        &mut self,
        specs: impl IntoIterator<Item = &'a RepoPath>,
        why: fmt::Arguments<'_>,
    ) {
        for path in specs {
            if self.specs.insert(path.clone()) {
                log::debug!("the spec {path} is in scope: {why}");
            }
        }
    }

    fn add_tasks(&mut self, tasks: impl IntoIterator<Item = TaskRef>, why: fmt::Arguments<'_>) {
        for task in tasks {
            if !self.tasks.contains(&task) {
                log::debug!("the task {} is in scope: {why}", task.name);
                self.tasks.insert(task);
            }
        }
    }

    /// Adds what the changed file is, or belongs to.
    fn add_for_path(
        &mut self,
        input: &GateInput<'_>,
        index: &[SpecSummary],
        edit: &FileEdit<'_>,
    ) -> Result<(), ReadError> {
        let path = edit.path;
        let why = format_args!("the change touches {path}");
        match input.layout.kind_of(path) {
            FileKind::Spec if edit.keeps_spec()? => {
                log::debug!(
                    "{path} brings nothing into scope: only its layout or evidence changes"
                );
            }
            FileKind::Spec => self.add_specs(paths_where(index, |spec| spec.path == *path), why),
            FileKind::Task(task, kind) => {
                let is_kept = match kind {
                    TaskFile::Expectations => edit.keeps_wishes()?,
                    _ => edit.keeps_prose()?,
                };
                if is_kept {
                    log::debug!("{path} brings nothing into scope: only its layout changes");
                } else {
                    self.add_tasks([task], why);
                }
            }
            FileKind::Other if path.is_within(&RepoPath::listed(FOLDER)) => {
                let why = format_args!("the change brings the decision {path}");
                match edit.new_decision()?.map(|decision| decision.subject) {
                    Some(Subject::Spec(slug)) => {
                        let specs = paths_where(index, |spec| spec.path.stem() == slug.as_str());
                        self.add_specs(specs, why);
                    }
                    Some(Subject::Task(id)) => {
                        self.add_tasks(input.layout.find_task(input.head, &id)?, why);
                    }
                    _ => {}
                }
            }
            kind @ (FileKind::Plan | FileKind::Other) => {
                let mut specs = paths_where(index, |it| it.prd.as_ref() == Some(path)).peekable();
                let is_prd =
                    kind == FileKind::Plan || (path.is_markdown() && specs.peek().is_some());
                if is_prd && !edit.keeps_prose()? {
                    let why = format_args!("the change touches its PRD {path}");
                    self.add_specs(specs, why);
                    let prd = Document::<TaskText>::read(input.head, path)?;
                    if let Some(id) = prd.and_then(|prd| task_of_prd(&prd.text)) {
                        self.add_tasks(input.layout.find_task(input.head, &id)?, why);
                    }
                }
            }
        }
        Ok(())
    }

    fn add_named_by_branches(
        &mut self,
        input: &GateInput<'_>,
        names: &Names,
        index: &[SpecSummary],
    ) -> Result<(), ReadError> {
        let why = format_args!("a branch of the change is named after it");
        let specs = names.in_branches(index, |spec| spec.path.stem());
        self.add_specs(specs.iter().map(|spec| &spec.path), why);
        if names.may_name_a_task() {
            let tasks = input.head.tasks(input.layout)?;
            self.add_tasks(names.in_branches(&tasks, |task| &task.name).into_iter().cloned(), why);
            // The task's own files may be git-ignored, and so absent.
            let specs =
                names.in_branches(index, |spec| spec.task.as_ref().map_or("", TaskId::as_str));
            let why = format_args!("a branch of the change is named after its task");
            self.add_specs(specs.iter().map(|spec| &spec.path), why);
        }
        Ok(())
    }

    /// Returns whether there is a spec or task with this `name`.
    fn add_named_by_trailer(
        &mut self,
        input: &GateInput<'_>,
        name: &str,
        index: &[SpecSummary],
    ) -> Result<bool, ReadError> {
        let id = name.parse::<TaskId>().ok();
        let file_name = name.rsplit('/').next().unwrap_or_default();
        let stem = file_name.trim_end_matches(".md").to_lowercase();
        let specs = Vec::from_iter(paths_where(index, |spec| {
            spec.path.stem().to_lowercase() == stem || (id.is_some() && spec.task == id)
        }));
        let task = id.map(|id| input.layout.find_task(input.head, &id)).transpose()?.flatten();
        let exists = !specs.is_empty() || task.is_some();
        let why = format_args!("a commit's trailer names {name}");
        self.add_specs(specs, why);
        self.add_tasks(task, why);
        Ok(exists)
    }

    /// Adds the task of each spec in scope, and then the specs of each task in scope.
    fn add_linked(
        &mut self,
        input: &GateInput<'_>,
        index: &[SpecSummary],
    ) -> Result<(), ReadError> {
        let in_scope = index.iter().filter(|spec| self.specs.contains(&spec.path));
        let mut ids: BTreeSet<TaskId> = in_scope.filter_map(|spec| spec.task.clone()).collect();
        for id in &ids {
            let task = input.layout.find_task(input.head, id)?;
            self.add_tasks(task, format_args!("one of its specs is in scope"));
        }
        ids.extend(self.tasks.iter().filter_map(|task| task.name.parse().ok()));
        let specs =
            paths_where(index, |spec| spec.task.as_ref().is_some_and(|id| ids.contains(id)));
        self.add_specs(specs, format_args!("its task is in scope"));
        Ok(())
    }
}

/// The old and new name of each landed task that is renamed, and of each such spec that is still
/// the same. Following those names in a document is no edit to it.
fn only_renamed<'r>(
    input: &GateInput<'_>,
    change: &Change<'_>,
    index: &[SpecSummary],
    renames: &'r [Rename],
) -> Result<Vec<(&'r str, &'r str)>, ReadError> {
    let landed = || renames.iter().filter(|it| it.had_landed && !matches!(it.to, Subject::Path(_)));
    let renamed = &Vec::from_iter(landed().map(|it| (it.from.name(), it.to.name())));
    let mut kept = Vec::new();
    for (rename, names) in landed().zip(renamed) {
        let is_same = match paths_where(index, |spec| spec.path.stem() == rename.to.name()).next() {
            Some(path) => {
                FileEdit { base: change.base, head: input.head, path, renamed }.keeps_spec()?
            }
            None => matches!(rename.to, Subject::Task(_)),
        };
        kept.extend(is_same.then_some(*names));
    }
    Ok(kept)
}

fn paths_where(
    index: &[SpecSummary],
    is_wanted: impl Fn(&SpecSummary) -> bool,
) -> impl Iterator<Item = &RepoPath> {
    index.iter().filter(move |spec| is_wanted(spec)).map(|spec| &spec.path)
}

/// The warning for a trailer that names no spec or task.
fn unknown_trailer(layout: &Layout, kind: TrailerKind, name: &str) -> Option<Finding> {
    let folders = match kind {
        TrailerKind::Spec => layout.spec_folders(),
        // `Task: JIRA-12` is about another tracker.
        TrailerKind::Task if name.parse::<TaskId>().is_err() => return None,
        TrailerKind::Task => layout.task_folders(),
    };
    Some(Finding::new(
        Code::UnknownReference,
        Place::file(folders.first()?),
        format!("a commit's trailer names `{name}`, and there is no such spec or task"),
        "`accord status --all` lists the names",
    ))
}
