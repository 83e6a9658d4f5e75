//! A wish that is `partial` or `missed` blocks, unless it has an override that counts.

use accord_formats::contract::WishTerms;
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::{
    Expectations, HistoryLine, MIN_REASON_CHARS, Override, OverrideAuthor, OverrideClass, Wish,
};
use accord_formats::task::{ListedTask, listed_tasks};
use accord_formats::{RepoPath, TaskId, WishId, shortened};

use super::checker::WishChecker;
use crate::documents::{Document, ReadError, Snapshot, read_text};
use crate::findings::{Code, Finding};

/// The tasks that an agent's override may name as its follow-up.
pub(crate) struct FollowUps {
    listed: Vec<ListedTask>,
    /// Where they were looked for, for messages.
    place: &'static str,
}

impl FollowUps {
    /// The tasks that the files `indexes` list in any of `snapshots`.
    pub(crate) fn read(
        snapshots: &[&dyn Snapshot],
        indexes: &[RepoPath],
        place: &'static str,
    ) -> Result<Self, ReadError> {
        let mut listed = Vec::new();
        for snapshot in snapshots {
            for path in indexes {
                listed.extend(read_text(*snapshot, path)?.iter().flatten().flat_map(listed_tasks));
            }
        }
        Ok(Self { listed, place })
    }
}

/// The findings for a failing wish, going by the fields of its override alone.
pub(crate) fn judge_written_override(
    document: &Document<Expectations>,
    task: &str,
    wish: &Wish,
    follow_ups: &FollowUps,
) -> Vec<Finding> {
    let id = &wish.id;
    let status = wish.status;
    let finding = |code, span, message: String, help: String| {
        Finding::new(code, document.place(span), message, help).about_wish(id)
    };
    let blocked = |span, why: String| {
        let step = if wish.has_own_proof()
            || wish.history.last().is_some_and(HistoryLine::is_from_prove)
        {
            format!("accord prove {task}")
        } else {
            set_met_command(task, id)
        };
        let help = format!(
            "finish it and run `{step}`, or have the person who asked run `accord expect override \
             {task} {id} --reason \"…\"`"
        );
        vec![finding(
            Code::ExpectationsBlocked,
            span,
            format!("wish `{id}` is {status}{why}"),
            help,
        )]
    };
    let Some(written) = &wish.override_ else {
        return blocked(&wish.status_span, format!(": {}", shortened(&wish.title, 120)));
    };
    let span = &written.span;
    let follow_up = match validate_override(written, task, follow_ups) {
        Ok(follow_up) => follow_up,
        Err(why) => return blocked(span, format!(", and its override does not count: {why}")),
    };
    let reason = shortened(&written.reason, 120);
    let message = format!("wish `{id}` is {status}, and passes by an override: {reason}");
    let help = format!("once it is met: {}", set_met_command(task, id));
    let mut findings = vec![finding(Code::Overridden, span, message, help)];
    if let Some(cancelled) = follow_up.filter(|listed| listed.cancelled) {
        let message =
            format!("item {} has the follow-up {}, which is cancelled", wish.number, cancelled.id);
        let help = "name a follow-up that will be done".into();
        findings.push(finding(Code::DocumentAdvice, span, message, help));
    }
    findings
}

/// The follow-up of an agent's override, `None` for a person's, or why the override does not count.
fn validate_override<'a>(
    written: &Override,
    task: &str,
    follow_ups: &'a FollowUps,
) -> Result<Option<&'a ListedTask>, String> {
    if written.reason.chars().count() < MIN_REASON_CHARS {
        return Err(format!("its text is shorter than {MIN_REASON_CHARS} characters"));
    }
    match written.by.as_deref().map_or(Ok(OverrideAuthor::Agent), str::parse) {
        Ok(OverrideAuthor::Operator) => return Ok(None),
        Ok(OverrideAuthor::Agent) => {}
        Err(_) => return Err("override_by is neither operator nor agent".into()),
    }
    if written.class.as_deref().is_none_or(|class| class.parse::<OverrideClass>().is_err()) {
        let classes = OverrideClass::allowed();
        return Err(format!("an agent's override needs an override_class ({classes})"));
    }
    let follow_up = written.artifact.as_deref().and_then(|text| TaskId::all_in(text).next());
    let follow_up = follow_up
        .ok_or("an agent's override needs an override_artifact that names a follow-up task")?;
    let is_follow_up = |id: &str| follow_up.as_str().eq_ignore_ascii_case(id);
    if is_follow_up(task) {
        return Err("a task cannot be its own follow-up".into());
    }
    let entries = follow_ups.listed.iter().filter(|listed| is_follow_up(listed.id.as_str()));
    match entries.max_by_key(|listed| listed.cancelled) {
        Some(listed) => Ok(Some(listed)),
        None => Err(format!("its follow-up {follow_up} is not listed in {}", follow_ups.place)),
    }
}

fn set_met_command(task: &str, id: &WishId) -> String {
    format!("accord expect set {task} {id} met --reason \"…\"")
}

impl WishChecker<'_> {
    /// The follow-up tasks that the protected branch lists. A change cannot bring its own.
    pub(super) fn follow_ups(&self) -> Result<FollowUps, ReadError> {
        let has_override = self.document.parsed.wishes.iter().any(|wish| wish.override_.is_some());
        let indexes = if has_override { self.input.layout.task_indexes() } else { Vec::new() };
        match self.input.change {
            Some(change) => {
                let states = Vec::from_iter(change.earlier_states());
                FollowUps::read(&states, &indexes, "the protected branch's backlog.md or tasks.md")
            }
            None => FollowUps::read(&[self.input.head], &indexes, "backlog.md or tasks.md"),
        }
    }

    /// The findings for a failing wish. With `[[approvers]]`, a new override must be signed.
    pub(super) fn judge_failing(
        &self,
        wish: &Wish,
        follow_ups: &FollowUps,
    ) -> Result<Vec<Finding>, ReadError> {
        if let Some(written) = &wish.override_
            && !self.input.policy.approvers.is_empty()
            && !self.has_landed_with(wish, written)?
            && let Ok(task) = self.task.name.parse()
        {
            return self.judge_signature(task, wish, written);
        }
        Ok(judge_written_override(self.document, &self.task.name, wish, follow_ups))
    }

    /// Whether the protected branch has the wish with this status and override.
    fn has_landed_with(&self, wish: &Wish, written: &Override) -> Result<bool, ReadError> {
        let is_same = |old: &Wish| {
            old.status == wish.status
                && old.override_.as_ref().is_some_and(|old| old.reason == written.reason)
        };
        for files in self.input.protected_states() {
            let landed = Document::<Expectations>::read(files, &self.document.path)?;
            if landed.is_some_and(|file| file.parsed.wish(&wish.id).is_some_and(is_same)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn judge_signature(
        &self,
        task: TaskId,
        wish: &Wish,
        written: &Override,
    ) -> Result<Vec<Finding>, ReadError> {
        let decisions = self.input.decisions(&Subject::Task(task))?;
        let digest = WishTerms::of(wish).digest();
        let signed = decisions.iter().rfind(|decision| {
            matches!(decision.kind, DecisionKind::Override { .. }) && decision.digest == digest
        });
        let task = &self.task.name;
        let id = &wish.id;
        let status = wish.status;
        let place = self.document.place(&written.span);
        let finding = match signed {
            Some(Decision { who, why, .. }) => Finding::new(
                Code::Overridden,
                place,
                format!(
                    "wish `{id}` is {status}, and passes by {who}'s override: {}",
                    shortened(why, 120)
                ),
                format!("once it is met: {}", set_met_command(task, id)),
            ),
            None => Finding::new(
                Code::ExpectationsBlocked,
                place,
                format!(
                    "wish `{id}` is {status}, and its override does not count: no approver has \
                     signed it for this wording"
                ),
                format!(
                    "meet it, or have an approver run: accord expect override {task} {id} --reason \
                     \"…\" --key FILE"
                ),
            ),
        };
        Ok(decisions.findings.into_iter().chain([finding.about_wish(id)]).collect())
    }
}
