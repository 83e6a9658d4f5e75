//! A task keeps its files and its request.

use std::collections::BTreeSet;

use accord_formats::contract::Contract;
use accord_formats::decision::Subject;
use accord_formats::expectations::Expectations;
use accord_formats::task::{TaskFile, request_digest};
use accord_formats::{Digest, TaskId};

use super::baseline::{Baseline, When};
use super::checker::WeakeningChecker;
use super::wishes::Earlier;
use crate::documents::{Document, ReadError, Snapshot, TaskRef, read_text};
use crate::findings::{Code, Finding, Place};
use crate::input::GateInput;

impl WeakeningChecker<'_> {
    /// Judges each task that the change touches.
    pub(super) fn judge_tasks(&mut self) -> Result<(), ReadError> {
        let GateInput { layout, head, .. } = *self.input;
        let tasks: BTreeSet<TaskRef> =
            self.touched_paths().filter_map(|path| layout.task_of(path)).collect();
        for old in &tasks {
            let id = old.name.parse::<TaskId>().ok();
            let rename = id.clone().and_then(|id| self.rename_of(&Subject::Task(id)));
            let had_landed = rename.is_some_and(|it| it.had_landed);
            let renamed = match rename.map(|it| &it.to) {
                Some(Subject::Task(id)) => layout.find_task(head, id)?,
                _ => None,
            };
            if let Some(renamed) = renamed.as_ref().filter(|_| !had_landed) {
                self.judge_wishes(old, renamed, Earlier::Commits)?;
                if !TaskFile::ALL.iter().any(|kind| self.change.touches(&old.file(*kind))) {
                    continue;
                }
            }
            let moved = match id {
                Some(id) if !old.exists_in(head)? => layout.find_task(head, &id)?,
                _ => None,
            };
            let renamed = renamed.filter(|_| had_landed);
            let new = renamed.as_ref().or(moved.as_ref()).unwrap_or(old);
            let mut has_all_files = true;
            for kind in TaskFile::ALL {
                let path = old.file(kind);
                if self.change.touches(&path)
                    && self.change.base.has(&path)?
                    && !head.has(&new.file(kind))?
                {
                    self.refuse_deletion(Code::TaskDeleted, &path, &old.name);
                    has_all_files = false;
                }
            }
            if !has_all_files {
                continue;
            }
            if self.change.touches(&old.file(TaskFile::Request))
                && let Some(request) = read_request(self.change.base, old)?
            {
                self.keep_request(&request, new, When::Landed)?;
            }
            self.judge_wishes(old, new, if had_landed { Earlier::Renamed } else { Earlier::All })?;
        }
        Ok(())
    }

    /// The task of a spec keeps the wishes and the request of `baseline`.
    pub(super) fn keep_task_terms(
        &mut self,
        baseline: &Baseline,
        new: &Contract,
    ) -> Result<(), ReadError> {
        let old = &baseline.contract;
        let Some(id) = old.task.as_ref().filter(|_| old.task == new.task) else { return Ok(()) };
        let Some(task) = self.input.layout.find_task(self.input.head, id)? else {
            let folder = self.input.policy.paths.tasks.clone();
            let task = TaskRef { name: id.to_string(), folder };
            let path = task.file(TaskFile::Expectations);
            // If the base had the file, `judge_tasks` reports it.
            if !old.wishes.is_empty() && !self.change.touches(&path) {
                self.refuse_deletion(Code::TaskDeleted, &path, &task.name);
            }
            return Ok(());
        };
        if let Some(request) = &old.request {
            self.keep_request(request, &task, baseline.when)?;
        }
        let path = task.file(TaskFile::Expectations);
        let file = Document::<Expectations>::read(self.input.head, &path)?
            .unwrap_or_else(|| Document::new(&path, "".into()));
        old.wishes.iter().try_for_each(|wish| self.keep_wish(wish, &file, baseline.when))
    }

    /// The word-for-word request of `task` still has the digest `old`.
    fn keep_request(&mut self, old: &Digest, task: &TaskRef, when: When) -> Result<(), ReadError> {
        let new = read_request(self.input.head, task)?.unwrap_or_default();
        if *old == new {
            return Ok(());
        }
        let finding = Finding::new(
            Code::RequestReworded,
            Place::file(&task.file(TaskFile::Request)),
            format!("the word-for-word request of {} is not what it was {when}", task.name),
            "restore it, and put amendments below `## Append-log`",
        );
        self.refuse(finding, &[new.as_str()])
    }
}

/// The digest of the task's word-for-word request, if it has one.
fn read_request(files: &dyn Snapshot, task: &TaskRef) -> Result<Option<Digest>, ReadError> {
    let text = read_text(files, &task.file(TaskFile::Request))?.and_then(Result::ok);
    Ok(text.as_ref().and_then(request_digest))
}
