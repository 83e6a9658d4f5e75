//! A spec's page, and decisions on it.

use std::collections::BTreeMap;

use accord_gate::SpecState;
use accord_project::decisions::approval::{self, Log, StateChange, Target};
use accord_project::decisions::decide::{self, DecisionOptions, Signers};
use accord_project::inspect::{bundle, trace};
use accord_project::{Error, Project};
use accord_run::engine::Question;
use accord_run::{Resolution, Submitted, decision_comment};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reply::{Answer, Failure};
use super::run::Run;
use super::{Visit, address, merged};

/// A spec that is in a run's worktree, and not in the person's checkout.
struct Drafted {
    run: Run,
    worktree: Project,
    /// The open questions, if the run has stopped for a decision on the spec.
    awaited: Option<Vec<Question>>,
}

/// `None` if the checkout's own spec is meant.
fn drafted(visit: &Visit<'_>) -> Answer<Option<Drafted>> {
    let project = &visit.project;
    let name = &visit.name;
    let Some((journal, worktree)) = accord_run::run_with_spec(project, name) else {
        bundle::find(project, name).map_err(Failure::not_found)?;
        return Ok(None);
    };
    let submitted = Submitted::of(project, journal.clone());
    let run = Run::read(visit, journal)?;
    if bundle::find(&worktree, name).is_ok_and(|found| found.spec.is_some()) {
        let awaited = submitted.map(|submitted| submitted.open_questions);
        return Ok(Some(Drafted { run, worktree, awaited }));
    }
    let run = &run.journal.id;
    let message = format!("the run {run} has not drafted the spec yet");
    Err(Failure::not_found(Error::cannot(
        message,
        format!("see where it stands: accord log {run}"),
    )))
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    PendingReview,
    Approved,
    Returned,
    Rejected,
}

impl Status {
    fn step(self) -> (StateChange, &'static str) {
        match self {
            Self::PendingReview => (StateChange::Submit, "submit"),
            Self::Approved => (StateChange::Approve, "approve"),
            Self::Returned => (StateChange::Return, "return"),
            Self::Rejected => (StateChange::Reject, "reject"),
        }
    }

    /// What the page offers. The action itself is the judge of what is legal.
    fn offered(log: &Log) -> &'static [Self] {
        let own = log.versions.iter().find(|version| version.current).map(|it| it.state);
        match log.state {
            SpecState::Draft => &[Self::Approved, Self::PendingReview],
            SpecState::PendingReview => &[Self::Approved, Self::Returned, Self::Rejected],
            SpecState::Escalated => &[Self::Approved, Self::Rejected],
            SpecState::Rejected if own == Some(SpecState::Draft) => &[Self::Approved],
            SpecState::Rejected | SpecState::Approved => &[],
        }
    }

    /// The same decision in a terminal, signed.
    fn command(self, spec: &str, digest: &str, comment: &str) -> String {
        let comment = if comment.is_empty() && self == Self::Returned { "TEXT" } else { comment };
        let mut words = vec!["accord", "spec", self.step().1, spec, "--key", "FILE"];
        let flags = [["--digest", digest.get(..16).unwrap_or(digest)], ["--comment", comment]];
        words.extend(flags.into_iter().filter(|[_, value]| !value.is_empty()).flatten());
        shlex::try_join(words).unwrap_or_default()
    }
}

fn lacks_key(visit: &Visit<'_>, signers: &Signers) -> bool {
    !signers.approvers.is_empty() && !signers.has_key && visit.app.options.key.is_none()
}

pub(super) fn view(visit: &Visit<'_>) -> Answer {
    let drafted = drafted(visit)?;
    let project = drafted.as_ref().map_or(&visit.project, |drafted| &drafted.worktree);
    let target = Target { spec: &visit.name, ..Target::default() };
    let shown = approval::show(project, target)?;
    let log = approval::log(project, target)?;
    let signers = decide::signers(project)?;
    let slug = &shown.overview.spec;
    let digest = &shown.overview.digest;
    let questions = drafted.as_ref().and_then(|drafted| drafted.awaited.as_ref());
    let is_open = drafted.as_ref().is_none_or(|it| it.awaited.is_some() && !it.run.is_driven);
    let moves = if is_open { Status::offered(&log) } else { &[] };
    let signed = moves.iter().filter(|it| **it != Status::PendingReview);
    let commands = signed.map(|it| it.command(slug.as_str(), digest.as_str(), ""));
    let more = json!({
        "page": address("specs", slug),
        "trace": trace::of_spec(project, target.spec)?,
        "versions": log.versions,
        "moves": moves,
        "open_questions": questions.cloned().unwrap_or_default(),
        "run": drafted.as_ref().map(|drafted| drafted.run.row()),
        "is_awaited": questions.is_some(),
        "runs": Run::rows(visit, |goal| goal.spec() == Some(slug)),
        "commands": lacks_key(visit, &signers).then(|| commands.collect::<Vec<_>>()),
        "signers": signers.approvers,
    });
    Ok(merged(&shown, more))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    status: Status,
    comment: Option<String>,
    /// Of the contract that the person read.
    digest: Option<String>,
    /// By the open question's number, from 1.
    #[serde(default)]
    answers: BTreeMap<usize, Resolution>,
}

pub(super) fn decide(visit: &Visit<'_>, decision: Decision) -> Answer {
    let Decision { status, comment, digest, answers } = decision;
    let drafted = drafted(visit)?;
    let project = drafted.as_ref().map_or(&visit.project, |drafted| &drafted.worktree);
    let questions = match &drafted {
        None => &[][..],
        Some(Drafted { awaited: Some(questions), .. }) => questions,
        Some(Drafted { run: Run { journal, .. }, .. }) => {
            let message =
                format!("the spec is in the run {}, which does not wait on it", journal.id);
            let help = format!("see where it stands: accord log {}", journal.id);
            return Err(Error::refused(message, help).into());
        }
    };
    let why = decision_comment(status.step().0, &comment.unwrap_or_default(), questions, &answers)?;
    let is_signed = status != Status::PendingReview;
    let voice =
        DecisionOptions { why: &why, key: visit.app.options.key.as_deref().filter(|_| is_signed) };
    let target = Target { spec: &visit.name, digest: digest.as_deref(), branch: None };
    let moved = approval::decide(project, target, status.step().0, voice).map_err(|error| {
        let mut failure = Failure::from(error);
        if is_signed && decide::signers(project).is_ok_and(|it| !it.approvers.is_empty()) {
            failure.command = Some(status.command(target.spec, target.digest.unwrap_or(""), &why));
        }
        failure
    })?;
    let run = drafted.as_ref().map(|drafted| &drafted.run.journal);
    if let Some(journal) = run {
        visit.app.waker.resume(&visit.project, journal)?;
    }
    let message = match run {
        _ if moved.written.files.is_empty() => "That was on record already.",
        Some(_) => "Recorded. The run has been told.",
        None => "Recorded. Commit it: a merge is judged only by what is committed.",
    };
    let more = json!({
        "status": moved.overview.state,
        "run": run.map(|journal| &journal.id),
        "page": run.filter(|_| status == Status::Approved).map(|it| address("runs", &it.id)),
        "message": message,
    });
    Ok(merged(&moved, more))
}
