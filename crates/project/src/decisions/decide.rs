//! Putting a person's decision on record.

use std::cell::LazyCell;
use std::path::Path;

use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::MIN_REASON_CHARS;
use accord_formats::signature::Approver;
use accord_formats::{Digest, RepoPath, one_line, record};
use accord_gate::{Decisions, ReadError, Snapshot, is_vouched_for};
use accord_git::Files;

use crate::decisions::signing;
use crate::judge::gate;
use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// What the person says, and signs with.
#[derive(Clone, Copy, Default)]
pub struct DecisionOptions<'a> {
    pub why: &'a str,
    /// By default git's `user.signingkey`, where a signature is needed.
    pub key: Option<&'a Path>,
}

impl DecisionOptions<'_> {
    pub(crate) fn has_reason(&self) -> bool {
        one_line(self.why).chars().count() >= MIN_REASON_CHARS
    }

    pub(crate) fn require_reason(&self) -> Result<()> {
        if self.has_reason() {
            return Ok(());
        }
        let message =
            format!("a decision takes a reason of at least {MIN_REASON_CHARS} characters");
        Err(Error::cannot(message, "say with --reason what a later reader needs to know"))
    }
}

/// Who must sign a decision, and whether git names a key to sign with.
#[derive(serde::Serialize)]
pub struct Signers {
    pub approvers: Vec<String>,
    pub has_key: bool,
}

pub fn signers(project: &Project) -> Result<Signers> {
    let approvers = gate::policy(project)?.approvers.into_iter().map(|it| it.name).collect();
    Ok(Signers { approvers, has_key: project.repo.setting("user.signingkey")?.is_some() })
}

/// The subject's next decision among `files`, signed where that is needed or asked for.
/// `digest` is of exactly what is decided on.
pub(crate) fn make(
    project: &Project,
    files: &dyn Snapshot,
    subject: Subject,
    act: DecisionKind,
    digest: Digest,
    voice: DecisionOptions<'_>,
) -> Result<Decision> {
    let last = Decisions::read(files, &subject)?.iter().map(|earlier| earlier.sequence).max();
    let now = jiff::Timestamp::now();
    let decision = Decision {
        subject,
        sequence: last.unwrap_or_default().saturating_add(1),
        act,
        digest,
        who: project.user()?,
        when: jiff::Timestamp::from_second(now.as_second()).unwrap_or(now),
        why: voice.why.trim().to_owned(),
        signature: None,
    };
    let decision = signing::signed(project, decision, voice.key)?;
    if project.repo.ignores(decision.path().as_str())? {
        let message = format!("git ignores {}, so the gate would never see it", decision.path());
        return Err(Error::cannot(
            message,
            "take .accord/ out of .gitignore; decisions are committed",
        ));
    }
    Ok(decision)
}

pub(crate) fn write(editor: &Editor, decision: &Decision) -> Result<()> {
    editor.create(&[(decision.path(), record::write(decision))])
}

/// Writes the decision and does `edit`, or does neither.
pub(crate) fn write_with<T>(
    editor: &Editor,
    decision: Option<&Decision>,
    edit: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(decision) = decision else { return edit() };
    write(editor, decision)?;
    edit().inspect_err(|_| drop(std::fs::remove_file(editor.disk.0.join(decision.path().as_str()))))
}

/// Says which decisions the gate would count. Git is asked only once there is one.
pub(crate) fn trust(project: &Project) -> impl Fn(&RepoPath, &Decision) -> Result<bool, ReadError> {
    let known = LazyCell::new(move || -> Result<(Vec<Approver>, Vec<Files<'_>>)> {
        let request = GateRequest::for_work_tree(project)?;
        let mut protected = Vec::new();
        let base = request.base();
        for commit in base.commit.iter().chain(&base.landed).chain(&request.policy().tip) {
            protected.push(Files::of_commit(&project.repo, *commit)?);
        }
        Ok((request.policy().config.approvers.clone(), protected))
    });
    move |path: &RepoPath, decision: &Decision| {
        let (approvers, protected) = known.as_ref().map_err(Error::clone)?;
        is_vouched_for(
            approvers,
            protected.iter().map(|files| files as &dyn Snapshot),
            path,
            decision,
        )
    }
}
