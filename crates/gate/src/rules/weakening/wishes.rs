//! A wish keeps its words and its history, and one that has failed stays in sight.

use accord_formats::config::Config;
use accord_formats::contract::WishTerms;
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, WishId, shortened, wording};

use super::baseline::When;
use super::checker::{RESTORE, WeakeningChecker};
use crate::documents::{Document, ReadError, Snapshot, TaskRef, read_text};
use crate::findings::{Code, Finding, Place, Severity};
use crate::rules::shared::allowed_note;

/// What is known of a wish from before it got its present status.
struct Past {
    /// It was `partial` or `missed`, on the protected branch or in one of the change's commits.
    has_failed: bool,
    /// The protected branch has it with another status, or not at all.
    has_new_status: bool,
    /// The protected branch has it as met, with a proof of its own.
    was_proven: bool,
    /// Under `require_approval`, a person has approved a contract that has it.
    was_approved: bool,
}

/// Which earlier versions of an expectations file its wishes are held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Earlier {
    /// Those of the protected branch, and those in the change's commits.
    All,
    /// The same, under another ID. Whoever approves the task's spec has not been shown them.
    Renamed,
    /// Only those in the change's commits. On the protected branch, that ID is another task's.
    Commits,
}

impl WeakeningChecker<'_> {
    /// Judges the wishes of `task`, whose files were those of `old_task` before the change.
    pub(super) fn judge_wishes(
        &mut self,
        old_task: &TaskRef,
        task: &TaskRef,
        earlier: Earlier,
    ) -> Result<(), ReadError> {
        let old_path = old_task.file(TaskFile::Expectations);
        let has_landed = earlier != Earlier::Commits;
        if has_landed && self.came_by_merge(&old_path)? {
            return Ok(());
        }
        let file =
            Document::<Expectations>::read(self.input.head, &task.file(TaskFile::Expectations))?;
        let mut on_base = wishes_if_different(self.change.base, &old_path, file.as_ref())?;
        on_base.retain(|wish| has_landed && !wish.is_placeholder());
        let mut failed = Vec::new();
        for files in self.commits_with(&old_path) {
            let wishes = wishes_if_different(files, &old_path, file.as_ref())?;
            failed.extend(wishes.into_iter().filter(|wish| wish.status.is_failing()));
        }
        let Some(file) = file else {
            if !failed.is_empty() {
                self.refuse_deletion(Code::TaskDeleted, &old_path, &old_task.name);
            }
            return Ok(());
        };
        if file.is_malformed() || (!self.change.touches(&file.path) && failed.is_empty()) {
            return Ok(());
        }

        let specs = self.context.index.iter().filter(|spec| spec.belongs_to(task));
        let specs: Vec<&RepoPath> = specs.map(|spec| &spec.path).collect();
        let is_approved = earlier != Earlier::Renamed && self.approves_any(&specs)?;
        let on_base = on_base.iter().map(|wish| (wish, When::Landed));
        for (old, when) in on_base.chain(failed.iter().map(|wish| (wish, When::Failed))) {
            if !is_approved {
                self.keep_wish(&WishTerms::of(old), &file, when)?;
            }
            if let Some(new) = file.parsed.wish(&old.id) {
                self.keep_history(old, new, &file, when)?;
                self.keep_links_and_proof(old, new, &file, when, is_approved)?;
            }
        }

        let mut landed = self.change.earlier_versions::<Expectations>(&old_path)?;
        landed.retain(|_| has_landed);
        let approved = self.approved_wishes(&specs)?;
        for wish in &file.parsed.wishes {
            let before: Vec<&Wish> =
                landed.iter().filter_map(|old| old.parsed.wish(&wish.id)).collect();
            let has_failed = before.last().is_some_and(|old| old.status.is_failing())
                || failed.iter().any(|old| old.id.same_as(&wish.id));
            if !has_failed {
                let known_lines = before.iter().map(|old| old.history.len()).max().unwrap_or(0);
                self.report.findings.extend(uncommitted_failure(wish, known_lines, &file));
            }
            let has_new_status = before.iter().all(|old| old.status != wish.status);
            let was_proven = has_new_status
                && before.iter().any(|old| old.status == WishStatus::Met && old.has_own_proof())
                && !self.context.successors.are_all_links_superseded(wish, &specs);
            let was_approved = approved.iter().any(|id| id.same_as(&wish.id));
            let past = Past { has_failed, has_new_status, was_proven, was_approved };
            if let Some(finding) =
                judge_status(self.input.policy, wish, &file, &past, !specs.is_empty())
            {
                self.refuse_unless_overridden(finding, task, wish)?;
            }
        }
        Ok(())
    }

    /// Whether the change brings an approval of one of `specs`. That covers their task's wishes.
    fn approves_any(&self, specs: &[&RepoPath]) -> Result<bool, ReadError> {
        if self.decisions.is_empty() {
            return Ok(false);
        }
        for path in specs {
            if let Some(spec) = Document::<Spec>::read(self.input.head, path)?
                && self.is_newly_approved(&spec)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The wishes of every approval of `specs`. None without `require_approval`.
    fn approved_wishes(&self, specs: &[&RepoPath]) -> Result<Vec<WishId>, ReadError> {
        let mut wishes = Vec::new();
        for path in specs.iter().filter(|_| self.input.policy.gate.require_approval) {
            let Some(spec) = Document::<Spec>::read(self.input.head, path)? else { continue };
            for decision in self.input.decisions(&spec.subject())?.iter() {
                if let DecisionKind::Approve { contract } = &decision.kind {
                    wishes.extend(contract.wishes.iter().map(|wish| wish.id.clone()));
                }
            }
        }
        Ok(wishes)
    }

    /// `file` still has the wish `old`, in the same words.
    pub(super) fn keep_wish(
        &mut self,
        old: &WishTerms,
        file: &Document<Expectations>,
        when: When,
    ) -> Result<(), ReadError> {
        let id = &old.id;
        let quoted = shortened(old.wish.as_deref().unwrap_or(&old.title), 120);
        let Some(new) = file.parsed.wish(id) else {
            let message = format!("wish `{id}` was removed; {when} it said: {quoted}");
            let finding =
                Finding::new(Code::WishRemoved, Place::file(&file.path), message, RESTORE);
            return self.refuse(finding.about_wish(id), &[id.as_str()]);
        };
        let terms = WishTerms::of(new);
        if terms.keeps(old) {
            return Ok(());
        }
        let message = format!("wish `{id}` was reworded; {when} it said: {quoted}");
        let finding = Finding::new(Code::WishReworded, file.place(&new.id_span), message, RESTORE);
        self.refuse(finding.about_wish(id), &[terms.digest().as_str()])
    }

    /// `new` has each line of the history of `old`, in the same order.
    fn keep_history(
        &mut self,
        old: &Wish,
        new: &Wish,
        file: &Document<Expectations>,
        when: When,
    ) -> Result<(), ReadError> {
        let id = &new.id;
        let mut kept = new.history.iter().map(|line| wording(&line.text));
        let lost = old.history.iter().find(|line| !kept.any(|text| text == wording(&line.text)));
        let Some(lost) = lost else { return Ok(()) };
        let quoted = shortened(&lost.text, 160);
        let finding = Finding::new(
            Code::HistoryRewritten,
            file.place(&new.id_span),
            format!("the history of wish `{id}` was rewritten; {when} it had the line: {quoted}"),
            "restore the line and add a new one with `accord expect set`",
        );
        self.refuse(finding.about_wish(id), &[id.as_str(), &wording(&lost.text)])
    }

    fn refuse_unless_overridden(
        &mut self,
        finding: Finding,
        task: &TaskRef,
        wish: &Wish,
    ) -> Result<(), ReadError> {
        let digest = WishTerms::of(wish).digest();
        let overrides = |decision: &&Decision| {
            matches!(&decision.subject, Subject::Task(other) if task.has_id(other))
                && matches!(decision.kind, DecisionKind::Override { .. })
                && decision.digest == digest
        };
        if let Some(decision) = self.decisions.iter().find(overrides) {
            self.report.add(allowed_note(finding, decision));
            return Ok(());
        }
        self.refuse(finding, &[digest.as_str(), wish.status.as_str()])
    }
}

/// The wishes of `path` in `files`. Empty if that file is absent, or the same as `now`.
fn wishes_if_different(
    files: &dyn Snapshot,
    path: &RepoPath,
    now: Option<&Document<Expectations>>,
) -> Result<Vec<Wish>, ReadError> {
    let text = read_text(files, path)?.and_then(Result::ok);
    let other = text.filter(|text| now.is_none_or(|now| now.text.as_str() != text.as_str()));
    Ok(other.map_or_else(Vec::new, |text| Document::<Expectations>::new(path, text).parsed.wishes))
}

/// The finding for a status that hides a failure or drops a promise.
fn judge_status(
    policy: &Config,
    wish: &Wish,
    file: &Document<Expectations>,
    past: &Past,
    has_spec: bool,
) -> Option<Finding> {
    let status = wish.status;
    let finding = |code, what: &str, help: &str| {
        let message = format!("wish `{}` {what}", wish.id);
        Some(Finding::new(code, file.place(&wish.status_span), message, help).about_wish(&wish.id))
    };
    let is_dropped = matches!(status, WishStatus::NotApplicable | WishStatus::Deleted);
    let is_reset = is_dropped || status == WishStatus::Pending;
    // Other rules see to it that a cited check has passed, and that a linked criterion is covered.
    let has_proof = wish.has_own_proof() || (!wish.links.is_empty() && has_spec);
    if past.has_failed && is_reset {
        finding(Code::WishReset, &format!("was failing, and was moved to {status}"), "meet it")
    } else if past.has_failed
        && status == WishStatus::Met
        && policy.gate.require_proof
        && !has_proof
    {
        let help = "give it a `proof:` field with a check or test, or link it to a criterion";
        finding(Code::WishUnproven, "was failing, and nothing shows that it is met", help)
    } else if past.was_proven && is_reset {
        let what = format!("had landed as met, and was moved to {status}");
        finding(Code::WishReset, &what, "keep it met")
    } else if is_dropped && past.has_new_status && !policy.approvers.is_empty() {
        finding(Code::WishReset, &format!("was moved to {status} without an approver"), "meet it")
    } else if is_dropped && past.has_new_status && past.was_approved {
        finding(Code::WishReset, &format!("was approved, and was moved to {status}"), "meet it")
    } else {
        None
    }
}

/// The warning for a reset failure that only the wish's own history shows, after `known_lines`.
/// No commit holds it, so it may have been a slip.
fn uncommitted_failure(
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
        .about_wish(&wish.id)
    })
}
