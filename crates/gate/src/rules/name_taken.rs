//! Two branches may not bring different tasks under one ID, or different specs under one name.

use std::collections::BTreeSet;

use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::{Description, TaskFile, request_digest};
use accord_formats::{RepoPath, TaskId};
use accord_parallel as parallel;

use super::Context;
use crate::documents::{Document, FileKind, TaskRef, has_criterion};
use crate::input::Change;
use crate::{Code, Finding, Place, ReadError, ReportData, Severity, Snapshot, read_text};

/// A spec or task that the change adds.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Added {
    Task(TaskRef),
    Spec(RepoPath),
}

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let input = context.input;
    let Some(change) = input.judged_change() else { return Ok(()) };
    let added = added_documents(context, change)?;
    if added.is_empty() {
        return Ok(());
    }
    let branches = change.history.other_branches()?;
    let protected = change.landed.iter().copied().chain(input.trunk).map(|files| (None, files));
    let others = branches.iter().map(|(name, files)| (Some(name), &**files as &dyn Snapshot));
    let all = Vec::from_iter(protected.map(|(name, it)| (name, it as &dyn Snapshot)).chain(others));
    let commits = std::cell::LazyCell::new(|| {
        let layout = input.layout;
        change.history.commits_touching(&[layout.spec_folders(), layout.task_folders()].concat())
    });
    for document in added {
        let paths = document.paths();
        let has_name = parallel::each(&all, |(_, files)| document.is_in(*files))?;
        for ((branch, theirs), _) in all.iter().zip(has_name).filter(|(_, has_name)| *has_name) {
            // The work tree may be in the middle of a conflict, and have both.
            let commits = commits.as_ref().map_err(ReadError::clone)?.iter();
            let own = commits.filter(|commit| paths.iter().any(|it| commit.paths.contains(it)));
            let mut own = Vec::from_iter(own.map(|commit| &*commit.files as &dyn Snapshot));
            own.extend(own.is_empty().then_some(input.head as &dyn Snapshot));
            let is_same = own.iter().map(|ours| document.is_same(*ours, *theirs));
            if is_same.collect::<Result<Vec<_>, _>>()?.contains(&true) {
                continue;
            }
            let everywhere =
                all.iter().map(|(_, files)| *files).chain([input.head as &dyn Snapshot]);
            let free = document.free_name(context, &Vec::from_iter(everywhere))?;
            if branch.is_none() && has_conflict(input.head, &paths)? {
                report.findings.retain(|it| !document.explains(context, &it.place.path));
            }
            let place = paths.iter().find(|path| change.touches(path)).map(Place::file);
            report.findings.extend(place.map(|place| document.finding(place, *branch, &free)));
            break;
        }
    }
    Ok(())
}

fn added_documents(
    context: &Context<'_>,
    change: &Change<'_>,
) -> Result<BTreeSet<Added>, ReadError> {
    let mut added = BTreeSet::new();
    for path in &change.paths {
        let document = match context.input.layout.kind_of(path) {
            FileKind::Spec => Added::Spec(path.clone()),
            FileKind::Task(task, _) => Added::Task(task),
            FileKind::Plan | FileKind::Other => continue,
        };
        if !document.is_in(change.base)? && context.input.head.has(path)? {
            added.insert(document);
        }
    }
    Ok(added)
}

/// Whether git has left conflict markers in one of `paths`.
fn has_conflict(files: &dyn Snapshot, paths: &[RepoPath]) -> Result<bool, ReadError> {
    let texts = paths.iter().map(|path| read_text(files, path)).collect::<Result<Vec<_>, _>>()?;
    let mut texts = texts.into_iter().flatten().flatten();
    Ok(texts.any(|text| text.as_str().lines().any(|line| line.starts_with("<<<<<<< "))))
}

impl Added {
    fn name(&self) -> &str {
        match self {
            Self::Task(task) => &task.name,
            Self::Spec(path) => path.stem(),
        }
    }

    fn paths(&self) -> Vec<RepoPath> {
        match self {
            Self::Task(task) => TaskFile::ALL.map(|kind| task.file(kind)).into(),
            Self::Spec(path) => vec![path.clone()],
        }
    }

    fn is_in(&self, files: &dyn Snapshot) -> Result<bool, ReadError> {
        match self {
            Self::Task(task) => task.exists_in(files),
            Self::Spec(path) => files.has(path),
        }
    }

    /// Whether a conflict in this document accounts for what is wrong with the file at `path`.
    fn explains(&self, context: &Context<'_>, path: &RepoPath) -> bool {
        let mut specs = context.specs.iter().map(|spec| &spec.summary);
        self.paths().contains(path)
            || specs.any(|spec| match self {
                Self::Task(task) => spec.path == *path && spec.belongs_to(task),
                Self::Spec(own) => spec.path == *own && spec.prd.as_ref() == Some(path),
            })
    }

    /// Whether both have versions of one document, as after a squash merge.
    fn is_same(&self, ours: &dyn Snapshot, theirs: &dyn Snapshot) -> Result<bool, ReadError> {
        match self {
            Self::Task(task) => {
                let theirs = identity(theirs, task)?;
                let mut pairs = identity(ours, task)?.into_iter().zip(theirs);
                Ok(pairs.find_map(|(ours, theirs)| Some(ours? == theirs?)).unwrap_or(false))
            }
            Self::Spec(path) => {
                let both =
                    Document::<Spec>::read(ours, path)?.zip(Document::<Spec>::read(theirs, path)?);
                Ok(both.is_some_and(|(ours, theirs)| {
                    let mut rows = ours.parsed.criteria.iter();
                    ours.is_folder_guide()
                        || rows.any(|row| has_criterion(&theirs.parsed, row.id, &row.requirement))
                }))
            }
        }
    }

    /// A name like its own that none of `snapshots` has.
    fn free_name(
        &self,
        context: &Context<'_>,
        snapshots: &[&dyn Snapshot],
    ) -> Result<String, ReadError> {
        let name = self.name();
        if let (Self::Task(_), Ok(id)) = (self, name.parse::<TaskId>()) {
            let lists = parallel::each(snapshots, |files| files.tasks(context.input.layout))?;
            let lists = Vec::from_iter(lists);
            let ids = lists
                .iter()
                .flat_map(|tasks| tasks.iter())
                .flat_map(|it| it.name.parse::<TaskId>());
            let last = ids.filter(|it| it.prefix() == id.prefix()).map(|it| it.number()).max();
            return Ok(format!("{}-{:04}", id.prefix(), last.unwrap_or_default() + 1));
        }
        let is_taken = |new: &String| context.index.iter().any(|spec| spec.path.stem() == new);
        Ok((2..).map(|copy| format!("{name}-{copy}")).find(|it| !is_taken(it)).unwrap_or_default())
    }

    /// `branch` has the other document. With none, that has landed.
    fn finding(&self, place: Place, branch: Option<&String>, free: &str) -> Finding {
        let name = self.name();
        let kind = if matches!(self, Self::Task(_)) { "task" } else { "spec" };
        let holder = branch.map_or("the protected branch", String::as_str);
        let message = format!("{holder} has another {kind} called {name}");
        let command = format!("accord rename {name} {free}");
        if branch.is_some() {
            let help = format!("whichever merges second needs another name: {command}");
            return Finding::new(Code::NameTaken, place, message, help)
                .with_severity(Severity::Warning);
        }
        let help =
            format!("rename yours and commit, then merge (before a rebase, squash): {command}");
        Finding::new(Code::NameTaken, place, message, help)
    }
}

/// What tells a task from another, the surest first: its request, its title and its first wish.
fn identity(files: &dyn Snapshot, task: &TaskRef) -> Result<[Option<String>; 3], ReadError> {
    let request = read_text(files, &task.file(TaskFile::Request))?.and_then(Result::ok);
    let description = Document::<Description>::read(files, &task.file(TaskFile::Description))?;
    let wishes = Document::<Expectations>::read(files, &task.file(TaskFile::Expectations))?;
    Ok([
        request.and_then(|text| request_digest(&text)).map(|digest| digest.to_string()),
        description.and_then(|file| file.parsed.title),
        wishes.and_then(|file| Some(file.parsed.wishes.first()?.id.to_string())),
    ])
}
