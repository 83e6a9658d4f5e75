//! Which specs and tasks a change answers for.

use std::collections::BTreeSet;

use accord_formats::decision::{self, Decision, Subject};
use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::{TaskFile, task_of_prd};
use accord_formats::{RepoPath, TaskId, Text, unformatted};

use crate::decisions::read_record;
use crate::document::TaskText;
use crate::naming::{Names, TrailerKind};
use crate::{
    Change, Code, Document, FileKind, Finding, GateInput, Place, ReadError, Selection, SpecSummary,
    TaskRef,
};

#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) specs: BTreeSet<RepoPath>,
    pub(crate) tasks: BTreeSet<TaskRef>,
    /// Tasks that are here only because everything is judged.
    pub(crate) bystanders: BTreeSet<TaskRef>,
    /// Specs in which the change edits Evidence cells and nothing else.
    pub(crate) relinked: BTreeSet<RepoPath>,
}

pub(crate) fn find(
    case: &GateInput<'_>,
    index: &[SpecSummary],
    findings: &mut Vec<Finding>,
) -> Result<Scope, ReadError> {
    let mut scope = Scope::default();
    match (case.selection, case.change) {
        (Selection::Only { specs, tasks }, _) => {
            scope.specs.extend(specs.iter().cloned());
            scope.tasks.extend(tasks.iter().cloned());
        }
        (Selection::CheckSpecs(specs), _) => scope.specs.extend(specs.iter().cloned()),
        (Selection::InScope, Some(change)) => {
            scope = Scope::of(case, change, index, findings)?;
            findings.extend(crate::import::judge_touched(case, change, index, &scope.specs)?);
        }
        (_, change) => {
            scope.specs.extend(index.iter().map(|spec| spec.path.clone()));
            scope.tasks.extend(case.head.tasks(case.layout)?.iter().cloned());
            if let Some(change) = change {
                scope.bystanders = &scope.tasks - &Scope::of(case, change, index, findings)?.tasks;
            }
        }
    }
    Ok(scope)
}

impl Scope {
    fn of(
        case: &GateInput<'_>,
        change: &Change<'_>,
        index: &[SpecSummary],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, ReadError> {
        let mut scope = Self::default();
        for path in &change.paths {
            scope.add_touched(case, change, index, path)?;
        }
        scope.add_named(case, change, index, findings)?;
        scope.add_partners(case, index)?;
        Ok(scope)
    }

    fn add_touched(
        &mut self,
        case: &GateInput<'_>,
        change: &Change<'_>,
        index: &[SpecSummary],
        path: &RepoPath,
    ) -> Result<(), ReadError> {
        let prose_changed = || {
            Ok(versions::<TaskText>(case, change, path)?.is_none_or(|(old, new)| {
                !same_words(&old.text, &new.text) || old.is_malformed() != new.is_malformed()
            }))
        };
        match case.layout.role(path) {
            FileKind::Spec => match versions::<Spec>(case, change, path)? {
                Some((old, new)) if same_but_for_evidence(&old, &new) => {
                    self.relinked.insert(path.clone());
                }
                _ => self.specs.extend(
                    index.iter().map(|spec| &spec.path).find(|known| *known == path).cloned(),
                ),
            },
            FileKind::Task(task, TaskFile::Expectations) => {
                if versions(case, change, path)?.is_none_or(|(old, new)| !same_wishes(&old, &new)) {
                    self.tasks.insert(task);
                }
            }
            FileKind::Task(task, _) => self.tasks.extend(prose_changed()?.then_some(task)),
            FileKind::Other if path.is_within(&RepoPath::listed(decision::FOLDER)) => {
                let old = read_record::<Decision>(change.base, path)?.and_then(Result::ok);
                let new = read_record::<Decision>(case.head, path)?.and_then(Result::ok);
                // A record that was only reformatted decides nothing new.
                match new.filter(|new| old.as_ref() != Some(new)).map(|new| new.subject) {
                    Some(Subject::Spec(slug)) => self.specs.extend(
                        index
                            .iter()
                            .map(|spec| &spec.path)
                            .filter(|path| path.stem() == slug.as_str())
                            .cloned(),
                    ),
                    Some(Subject::Task(id)) => {
                        self.tasks.extend(case.layout.find_task(case.head, &id)?)
                    }
                    _ => {}
                }
            }
            role @ (FileKind::Plan | FileKind::Other) => {
                let mut children =
                    index.iter().filter(|spec| spec.prd.as_ref() == Some(path)).peekable();
                let is_prd =
                    role == FileKind::Plan || (path.is_markdown() && children.peek().is_some());
                if is_prd && prose_changed()? {
                    self.specs.extend(children.map(|spec| spec.path.clone()));
                    let prd = Document::<TaskText>::read(case.head, path)?;
                    if let Some(id) = prd.and_then(|prd| task_of_prd(&prd.text)) {
                        self.tasks.extend(case.layout.find_task(case.head, &id)?);
                    }
                }
            }
        }
        Ok(())
    }

    fn add_named(
        &mut self,
        case: &GateInput<'_>,
        change: &Change<'_>,
        index: &[SpecSummary],
        findings: &mut Vec<Finding>,
    ) -> Result<(), ReadError> {
        let names = Names::of(change, |branch| case.policy.gate.protected.matches_branch(branch));
        self.specs.extend(
            names
                .in_branches(index, |spec| spec.path.stem())
                .into_iter()
                .map(|spec| spec.path.clone()),
        );
        if names.may_name_a_task() {
            let tasks = case.head.tasks(case.layout)?;
            self.tasks.extend(names.in_branches(&tasks, |task| &task.name).into_iter().cloned());
            // The task's own files may be git-ignored, and so absent.
            let by_task =
                names.in_branches(index, |spec| spec.task.as_ref().map_or("", TaskId::as_str));
            self.specs.extend(by_task.into_iter().map(|spec| spec.path.clone()));
        }
        for (kind, name) in &names.trailers {
            let id = name.parse::<TaskId>().ok();
            let stem =
                name.rsplit('/').next().unwrap_or_default().trim_end_matches(".md").to_lowercase();
            let is_meant = |spec: &&SpecSummary| {
                spec.path.stem().to_lowercase() == stem || (id.is_some() && spec.task == id)
            };
            let specs: Vec<RepoPath> =
                index.iter().filter(is_meant).map(|spec| spec.path.clone()).collect();
            let task =
                id.as_ref().map(|id| case.layout.find_task(case.head, id)).transpose()?.flatten();
            // `Task: JIRA-12` is about another tracker.
            if specs.is_empty() && task.is_none() && (*kind == TrailerKind::Spec || id.is_some()) {
                let folders = if *kind == TrailerKind::Spec {
                    case.layout.spec_folders()
                } else {
                    case.layout.task_folders()
                };
                findings.extend(folders.first().map(|folder| {
                    let message = format!(
                        "a commit's trailer names `{name}`, and there is no such spec or task"
                    );
                    Finding::new(
                        Code::UnknownReference,
                        Place::file(folder),
                        message,
                        "`accord status --all` lists the names",
                    )
                }));
            }
            self.specs.extend(specs);
            self.tasks.extend(task);
        }
        Ok(())
    }

    /// A spec's `task:` brings the two in together, and with the task its other specs.
    fn add_partners(
        &mut self,
        case: &GateInput<'_>,
        index: &[SpecSummary],
    ) -> Result<(), ReadError> {
        let of_specs = index
            .iter()
            .filter(|spec| self.specs.contains(&spec.path))
            .filter_map(|spec| spec.task.clone());
        let mut ids: BTreeSet<TaskId> = of_specs.collect();
        for id in &ids {
            self.tasks.extend(case.layout.find_task(case.head, id)?);
        }
        ids.extend(self.tasks.iter().filter_map(|task| task.name.parse().ok()));
        let partners =
            index.iter().filter(|spec| spec.task.as_ref().is_some_and(|id| ids.contains(id)));
        self.specs.extend(partners.map(|spec| spec.path.clone()));
        self.relinked.retain(|path| !self.specs.contains(path));
        Ok(())
    }
}

type Versions<T> = Option<(Document<T>, Document<T>)>;

/// The document at the base and at the head, if both have it.
fn versions<T: crate::document::Format>(
    case: &GateInput<'_>,
    change: &Change<'_>,
    path: &RepoPath,
) -> Result<Versions<T>, ReadError> {
    Ok(Document::read(change.base, path)?.zip(Document::read(case.head, path)?))
}

/// Running a formatter over the repository is no work on what it reformats.
fn same_words(old: &Text, new: &Text) -> bool {
    unformatted(old.as_str()).eq(unformatted(new.as_str()))
}

fn same_wishes(old: &Document<Expectations>, new: &Document<Expectations>) -> bool {
    let outline = |file: &Document<Expectations>| -> Vec<_> {
        file.parsed
            .wishes
            .iter()
            .map(|wish| (wish.id.clone(), wish.status, wish.override_.is_some()))
            .collect()
    };
    !new.is_malformed() && same_words(&old.text, &new.text) && outline(old) == outline(new)
}

fn same_but_for_evidence(old: &Document<Spec>, new: &Document<Spec>) -> bool {
    let without_evidence = |spec: &Document<Spec>| {
        let cells = spec
            .parsed
            .criteria
            .iter()
            .map(|row| accord_formats::Splice::replace(row.evidence_span.clone(), ""));
        spec.text.spliced(cells.collect())
    };
    let outline = |spec: &Document<Spec>| {
        let rows: Vec<_> = spec
            .parsed
            .criteria
            .iter()
            .map(|row| (row.id, row.requirement.clone(), row.status))
            .collect();
        (rows, spec.parsed.scenarios.len(), spec.parsed.problems.len(), spec.parsed.task.clone())
    };
    !new.is_malformed()
        && outline(old) == outline(new)
        && same_words(&without_evidence(old), &without_evidence(new))
}
