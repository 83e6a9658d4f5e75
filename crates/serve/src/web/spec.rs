//! A spec's page, and decisions on it.

use std::collections::BTreeMap;

use accord_gate::SpecState;
use accord_project::approval::{self, Log, Move, Target};
use accord_project::decide::{self, Signers, Voice};
use accord_project::{Error, Project, bundle, trace};
use accord_run::{Resolution, Submitted, return_comment};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reply::{Answer, Failure};
use super::run::Run;
use super::{Visit, address, merged};

/// Where the spec that a name means is.
enum Home {
    Checkout,
    /// In a run's worktree, and the run waits for a decision on it.
    Submitted(Box<Submitted>),
    /// Only in the worktree of a run that is still drafting it, or has gone past its approval.
    Run(Box<(Run, Project)>),
}

impl Home {
    fn find(visit: &Visit<'_>) -> Answer<Self> {
        let (project, name) = (&visit.project, &visit.name);
        if let Some(submitted) = Submitted::find(project, name) {
            return Ok(Self::Submitted(Box::new(submitted)));
        }
        let has_spec = |project: &Project| bundle::find(project, name).map(|it| it.spec.is_some());
        let unknown = match has_spec(project) {
            Ok(true) => return Ok(Self::Checkout),
            Ok(false) => Error::cannot(format!("{name} has no spec"), format!("accord run {name}")),
            Err(error) => error,
        };
        let holding = |run: Run| {
            run.state.start.goal.spec().filter(|spec| spec.as_str().eq_ignore_ascii_case(name))?;
            let worktree = project.at(&run.state.start.worktree).ok()?;
            has_spec(&worktree).ok()?.then(|| Self::Run(Box::new((run, worktree))))
        };
        let mut runs = Run::all(visit).into_iter().flatten();
        runs.find_map(holding).ok_or_else(|| Failure::not_found(unknown))
    }

    /// The checkout that has the spec, and its name there.
    fn place<'a>(&'a self, visit: &'a Visit<'_>) -> (&'a Project, Target<'a>) {
        let (project, spec) = match self {
            Self::Checkout => (&visit.project, visit.name.as_str()),
            Self::Submitted(submitted) => (&submitted.worktree, submitted.spec.as_str()),
            Self::Run(held) => (&held.1, visit.name.as_str()),
        };
        (project, Target { spec, ..Target::default() })
    }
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
    fn step(self) -> (Move, &'static str) {
        match self {
            Self::PendingReview => (Move::Submit, "submit"),
            Self::Approved => (Move::Approve, "approve"),
            Self::Returned => (Move::Return, "return"),
            Self::Rejected => (Move::Reject, "reject"),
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
    let home = Home::find(visit)?;
    let (project, target) = home.place(visit);
    let shown = approval::show(project, target)?;
    let (log, signers) = (approval::log(project, target)?, decide::signers(project)?);
    let (slug, digest) = (&shown.overview.spec, &shown.overview.digest);
    let (moves, questions, run) = match &home {
        Home::Checkout => (Status::offered(&log), &[][..], None),
        Home::Submitted(submitted) => {
            let run = Run::read(visit, submitted.journal.clone())?;
            (Status::offered(&log), &submitted.open_questions[..], Some(run.row()))
        }
        Home::Run(held) => (&[][..], &[][..], Some(held.0.row())),
    };
    let signed = moves.iter().filter(|it| **it != Status::PendingReview);
    let commands = signed.map(|it| it.command(slug.as_str(), digest.as_str(), ""));
    let more = json!({
        "page": address("specs", slug),
        "trace": trace::of_spec(project, target.spec)?,
        "versions": log.versions,
        "moves": moves,
        "open_questions": questions,
        "run": run,
        "is_awaited": matches!(home, Home::Submitted(_)),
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
    let home = Home::find(visit)?;
    let (project, target) = home.place(visit);
    let submitted = match &home {
        Home::Checkout => None,
        Home::Submitted(submitted) => Some(submitted),
        Home::Run(held) => {
            let run = &held.0.journal.id;
            let message = format!("{} is in the run {run}, which does not wait on it", target.spec);
            return Err(
                Error::refused(message, format!("see where it stands: accord log {run}")).into()
            );
        }
    };
    let questions = submitted.map_or(&[][..], |submitted| &submitted.open_questions);
    let why = return_comment(&comment.unwrap_or_default(), questions, &answers)?;
    let is_signed = status != Status::PendingReview;
    let voice = Voice { why: &why, key: visit.app.options.key.as_deref().filter(|_| is_signed) };
    let target = Target { digest: digest.as_deref(), ..target };
    let moved = approval::decide(project, target, status.step().0, voice).map_err(|error| {
        let mut failure = Failure::from(error);
        if is_signed && decide::signers(project).is_ok_and(|it| !it.approvers.is_empty()) {
            failure.command = Some(status.command(target.spec, target.digest.unwrap_or(""), &why));
        }
        failure
    })?;
    let run = submitted.filter(|_| is_signed).map(|submitted| &submitted.journal);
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
