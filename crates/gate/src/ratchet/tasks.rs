//! A task keeps its request, its wishes and their history, and a failing wish stays in sight.

use accord_formats::contract::{Contract, WishTerms};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::Spec;
use accord_formats::task::{TaskFile, request_digest};
use accord_formats::{Digest, shortened, wording};

use super::Ratchet;
use super::specs::Bar;
use crate::{
    Code, Document, FileKind, Finding, Place, ReadError, Severity, Snapshot, SpecSummary, TaskRef,
    read_text,
};

const RESTORE: &str = "restore it";

/// What became of a wish before it got its present status.
struct Past {
    has_failed: bool,
    has_moved: bool,
    /// The protected branch has it as met, with a proof of its own.
    was_proven: bool,
}

impl Ratchet<'_> {
    pub(super) fn judge_tasks(&mut self) -> Result<(), ReadError> {
        let layout = self.case.layout;
        let task_of = |path: &_| match layout.role(path) {
            FileKind::Task(task, _) => Some(task),
            _ => None,
        };
        for was in self.touched(task_of).into_keys() {
            let moved = match was.name.parse() {
                Ok(id) if !was.exists_in(self.case.head)? => {
                    layout.find_task(self.case.head, &id)?
                }
                _ => None,
            };
            let now = moved.unwrap_or_else(|| was.clone());
            let mut is_whole = true;
            for kind in TaskFile::ALL {
                let path = was.file(kind);
                if self.is_changed(&path)
                    && self.change.base.has(&path)?
                    && !self.case.head.has(&now.file(kind))?
                {
                    self.deleted(Code::TaskDeleted, &path, &was.name)?;
                    is_whole = false;
                }
            }
            if is_whole {
                if self.is_changed(&was.file(TaskFile::Request)) {
                    self.hold_request_to(
                        request(self.change.base, &was)?.as_ref(),
                        &now,
                        "on the protected branch",
                    )?;
                }
                self.judge_wishes(&was, &now)?;
            }
        }
        Ok(())
    }

    fn hold_request_to(
        &mut self,
        old: Option<&Digest>,
        task: &TaskRef,
        when: &str,
    ) -> Result<(), ReadError> {
        let Some(old) = old else { return Ok(()) };
        let now = request(self.case.head, task)?.unwrap_or_default();
        if *old == now {
            return Ok(());
        }
        let message =
            format!("the word-for-word request of {} is not what it was {when}", task.name);
        let help = "restore it, and put amendments below `## Append-log`";
        self.breach(
            Finding::new(
                Code::RequestReworded,
                Place::file(&task.file(TaskFile::Request)),
                message,
                help,
            ),
            &[now.as_str()],
        )
    }

    /// The wishes and the request of a contract that was submitted or approved.
    pub(super) fn hold_wishes_to(&mut self, bar: &Bar, now: &Contract) -> Result<(), ReadError> {
        let Some(id) = bar.contract.task.as_ref().filter(|_| bar.contract.task == now.task) else {
            return Ok(());
        };
        let Some(task) = self.case.layout.find_task(self.case.head, id)? else {
            let task =
                TaskRef { name: id.to_string(), folder: self.case.policy.paths.tasks.clone() };
            let path = task.file(TaskFile::Expectations);
            let was_there = !bar.contract.wishes.is_empty() && !self.is_changed(&path);
            return if was_there {
                self.deleted(Code::TaskDeleted, &path, &task.name)
            } else {
                Ok(())
            };
        };
        self.hold_request_to(bar.contract.request.as_ref(), &task, bar.when)?;
        let path = task.file(TaskFile::Expectations);
        let file = Document::<Expectations>::read(self.case.head, &path)?
            .unwrap_or_else(|| Document::new(&path, "".into()));
        bar.contract.wishes.iter().try_for_each(|was| self.hold_wish_to(was, &file, bar.when))
    }

    fn hold_wish_to(
        &mut self,
        was: &WishTerms,
        file: &Document<Expectations>,
        when: &str,
    ) -> Result<(), ReadError> {
        let id = &was.id;
        let said = shortened(was.wish.as_deref().unwrap_or(&was.title), 120);
        let Some(now) = file.parsed.wish(id) else {
            let message = format!("wish `{id}` was removed; {when} it said: {said}");
            return self.breach(
                Finding::new(Code::WishRemoved, Place::file(&file.path), message, RESTORE),
                &[id.as_str()],
            );
        };
        let terms = WishTerms::of(now);
        let digest = terms.digest();
        if terms.keeps(was) {
            return Ok(());
        }
        let message = format!("wish `{id}` was reworded; {when} it said: {said}");
        self.breach(
            Finding::new(Code::WishReworded, file.place(&now.id_span), message, RESTORE),
            &[digest.as_str()],
        )
    }

    fn judge_wishes(&mut self, was: &TaskRef, task: &TaskRef) -> Result<(), ReadError> {
        let path = was.file(TaskFile::Expectations);
        if self.has_landed(&path)? {
            return Ok(());
        }
        let file =
            Document::<Expectations>::read(self.case.head, &task.file(TaskFile::Expectations))?;
        let wishes_in = |files: &dyn Snapshot| -> Result<Vec<Wish>, ReadError> {
            let text = read_text(files, &path)?.and_then(Result::ok);
            let other = text.filter(|text| {
                file.as_ref().is_none_or(|file| file.text.as_str() != text.as_str())
            });
            Ok(other
                .map(|text| Document::<Expectations>::new(&path, text).parsed.wishes)
                .unwrap_or_default())
        };
        let mut on_base = wishes_in(self.change.base)?;
        on_base.retain(|wish| !wish.is_placeholder());
        let mut failed = Vec::new();
        for files in self.commits_with(&path) {
            failed.extend(wishes_in(files)?.into_iter().filter(|wish| wish.status.is_failing()));
        }
        let Some(file) = file else {
            return if failed.is_empty() {
                Ok(())
            } else {
                self.deleted(Code::TaskDeleted, &path, &was.name)
            };
        };
        if file.is_malformed() || !self.is_changed(&file.path) && failed.is_empty() {
            return Ok(());
        }
        let approved = self.approved_wishes(task)?;
        let earlier = on_base
            .iter()
            .map(|wish| (wish, "on the protected branch"))
            .chain(failed.iter().map(|wish| (wish, "when it failed")));
        for (old, when) in earlier {
            if !approved {
                self.hold_wish_to(&WishTerms::of(old), &file, when)?;
            }
            if let Some(now) = file.parsed.wish(&old.id) {
                self.hold_grounds_to(old, now, &file, when, approved)?;
            }
        }
        let landed = self.change.earlier::<Expectations>(&path)?;
        for now in &file.parsed.wishes {
            let before: Vec<&Wish> =
                landed.iter().filter_map(|old| old.parsed.wish(&now.id)).collect();
            let known = before.iter().map(|old| old.history.len()).max().unwrap_or_default();
            let has_failed = before.last().is_some_and(|old| old.status.is_failing())
                || failed.iter().any(|old| old.id.same_as(&now.id));
            if !has_failed {
                self.report.findings.extend(unrecorded_reset(now, known, &file));
            }
            let has_moved = before.iter().all(|old| old.status != now.status);
            let is_own = |spec: &&SpecSummary| spec.task.as_ref().is_some_and(|id| task.is(id));
            let specs = Vec::from_iter(self.index.iter().filter(is_own).map(|spec| &spec.path));
            let was_proven = has_moved
                && before.iter().any(|old| old.status == WishStatus::Met && old.has_own_proof())
                && !self.successors.cover(now, &specs);
            self.judge_status(task, now, &file, Past { has_failed, has_moved, was_proven })?;
        }
        Ok(())
    }

    /// Whether the change brings an approval of one of the task's specs, wishes and all.
    fn approved_wishes(&self, task: &TaskRef) -> Result<bool, ReadError> {
        if self.decisions.is_empty() {
            return Ok(false);
        }
        for summary in
            self.index.iter().filter(|spec| spec.task.as_ref().is_some_and(|id| task.is(id)))
        {
            if let Some(spec) = Document::<Spec>::read(self.case.head, &summary.path)?
                && self.is_newly_approved(&spec)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A wish keeps its history, and what it rests on.
    fn hold_grounds_to(
        &mut self,
        old: &Wish,
        now: &Wish,
        file: &Document<Expectations>,
        when: &str,
        is_approved: bool,
    ) -> Result<(), ReadError> {
        let id = &now.id;
        let place = file.place(&now.id_span);
        let mut kept = now.history.iter().map(|line| wording(&line.text));
        if let Some(lost) =
            old.history.iter().find(|line| !kept.any(|text| text == wording(&line.text)))
        {
            let message = format!(
                "the history of wish `{id}` was rewritten; {when} it had the line: {}",
                shortened(&lost.text, 160)
            );
            let finding = Finding::new(
                Code::HistoryRewritten,
                place.clone(),
                message,
                "restore the line and add a new one with `accord expect set`",
            );
            self.breach(finding, &[id.as_str(), &wording(&lost.text)])?;
        }
        let is_unlinked = !is_approved && old.links.iter().any(|link| !now.links.contains(link));
        if is_unlinked || self.has_weaker_proof(old, now) {
            let message =
                format!("wish `{id}` has lost a criterion or a check that it rested on {when}");
            self.breach(
                Finding::new(Code::WishReworded, place, message, RESTORE),
                &[
                    id.as_str(),
                    &format!("{:?}", now.links),
                    &now.proof.iter().map(ToString::to_string).collect::<String>(),
                ],
            )?;
        }
        Ok(())
    }

    fn judge_status(
        &mut self,
        task: &TaskRef,
        wish: &Wish,
        file: &Document<Expectations>,
        Past { has_failed, has_moved, was_proven }: Past,
    ) -> Result<(), ReadError> {
        let policy = self.case.policy;
        let id = &wish.id;
        let status = wish.status;
        let is_retired = matches!(status, WishStatus::NotApplicable | WishStatus::Deleted);
        // Other rules see that a cited check has passed, and that a linked criterion is covered.
        let has_spec =
            || self.index.iter().any(|spec| spec.task.as_ref().is_some_and(|id| task.is(id)));
        let is_backed = || wish.has_own_proof() || (!wish.links.is_empty() && has_spec());
        let (code, message, help) = if has_failed && (is_retired || status == WishStatus::Pending) {
            (
                Code::WishReset,
                format!("wish `{id}` was failing, and was moved to {status}"),
                "meet it",
            )
        } else if has_failed
            && status == WishStatus::Met
            && policy.gate.require_proof
            && !is_backed()
        {
            (
                Code::WishUnproven,
                format!("wish `{id}` was failing, and nothing shows that it is met"),
                "give it a `proof:` field with a check or test, or link it to a criterion",
            )
        } else if was_proven && (is_retired || status == WishStatus::Pending) {
            (
                Code::WishReset,
                format!("wish `{id}` had landed as met, and was moved to {status}"),
                "keep it met",
            )
        } else if is_retired && has_moved && !policy.approvers.is_empty() {
            (
                Code::WishReset,
                format!("wish `{id}` was moved to {status} without an approver"),
                "meet it",
            )
        } else {
            return Ok(());
        };
        let place = file.place(&wish.status_span);
        let digest = WishTerms::of(wish).digest();
        let overrides = |decision: &&Decision| {
            matches!(&decision.subject, Subject::Task(other) if task.is(other))
                && matches!(decision.act, DecisionKind::Override { .. })
                && decision.digest == digest
        };
        if let Some(decision) = self.decisions.iter().find(overrides).cloned() {
            self.allowed(place, &message, &decision);
            return Ok(());
        }
        self.breach(Finding::new(code, place, message, help), &[digest.as_str(), status.as_str()])
    }
}

/// A failure that no commit holds may have been a slip, so hiding it is only pointed out.
fn unrecorded_reset(
    wish: &Wish,
    known_lines: usize,
    file: &Document<Expectations>,
) -> Option<Finding> {
    let mut moves = wish.history.iter().skip(known_lines).filter_map(|line| line.to).rev();
    let was = moves.find(|status| *status != wish.status).filter(|was| was.is_failing())?;
    (!wish.status.is_failing() && wish.status != WishStatus::Met).then(|| {
        let message =
            format!("by its history, wish `{}` was moved from {was} to {}", wish.id, wish.status);
        Finding::new(
            Code::WishReset,
            file.place(&wish.status_span),
            message,
            "check that no failure is hidden",
        )
        .with_severity(Severity::Warning)
    })
}

fn request(files: &dyn Snapshot, task: &TaskRef) -> Result<Option<Digest>, ReadError> {
    Ok(read_text(files, &task.file(TaskFile::Request))?
        .and_then(Result::ok)
        .as_ref()
        .and_then(request_digest))
}
