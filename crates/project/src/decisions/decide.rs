//! Creates, writes and checks the record of a decision. Every kind of decision goes through here.

use std::cell::LazyCell;
use std::path::Path;

use accord_formats::decision::{Decision, DecisionKind, Subject, Via};

use accord_formats::signature::Approver;
use accord_formats::{Digest, RepoPath, record};
use accord_gate::{Decisions, ReadError, Snapshot, is_signed_or_landed};
use accord_git::Files;

use crate::decisions::signing;
use crate::judge::gate;
use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// The reason that a person gives for a decision, and the key that they sign it with.
#[derive(Clone, Copy, Default)]
pub struct DecisionOptions<'a> {
    /// The reason.
    pub reason: &'a str,
    /// The SSH key. By default git's `user.signingkey`, if a signature is needed.
    pub key: Option<&'a Path>,
}

impl DecisionOptions<'_> {
    /// Fails unless the reason has a word.
    pub(crate) fn require_reason(&self) -> Result<()> {
        if self.reason.contains(char::is_alphanumeric) {
            return Ok(());
        }
        Err(Error::invalid(
            "a decision takes a reason",
            "say with --reason what a later reader needs to know",
        ))
    }
}

/// Who must sign a decision, and whether git names a key to sign with.
#[derive(serde::Serialize)]
pub struct Signers {
    /// The names of the policy's approvers. With none, no signature is needed.
    pub approvers: Vec<String>,
    /// Whether git's `user.signingkey` is set.
    pub has_key: bool,
}

/// Who must sign decisions in this repository.
pub fn signers(project: &Project) -> Result<Signers> {
    let approvers = gate::policy(project)?.approvers.into_iter().map(|it| it.name).collect();
    Ok(Signers { approvers, has_key: project.repo.setting("user.signingkey")?.is_some() })
}

/// How a decision comes about. It is refused if it takes a person, and an agent asks for it.
fn authorize(project: &Project, subject: &Subject, kind: &DecisionKind) -> Result<Via> {
    if !kind.takes_person() {
        return Ok(project.caller.via());
    }
    let subject = match subject {
        Subject::Spec(slug) => format!("the spec {slug}"),
        Subject::Task(id) => format!("the task {id}"),
        Subject::Path(path) => format!("the edits to {path}"),
        Subject::Review(id) => format!("the review item {id}"),
    };
    let verb = kind.name();
    project.require_person(&match kind {
        DecisionKind::Waive { criterion } | DecisionKind::Accept { criterion } => {
            format!("{verb} {criterion} of {subject}")
        }
        DecisionKind::Override { wish } => format!("{verb} the wish `{wish}` of {subject}"),
        _ => format!("{verb} {subject}"),
    })
}

/// The next decision on `subject` after those in `files`, signed if that is needed or asked for.
/// `digest` is of exactly what is decided on. Nothing is written.
pub(crate) fn create(
    project: &Project,
    files: &dyn Snapshot,
    subject: Subject,
    kind: DecisionKind,
    digest: Digest,
    options: DecisionOptions<'_>,
) -> Result<Decision> {
    let via = authorize(project, &subject, &kind)?;
    let last = Decisions::read(files, &subject)?.iter().map(|earlier| earlier.sequence).max();
    let now = jiff::Timestamp::now();
    let decision = Decision {
        subject,
        sequence: last.unwrap_or_default().saturating_add(1),
        kind,
        digest,
        who: project.user()?,
        when: jiff::Timestamp::from_second(now.as_second()).unwrap_or(now),
        why: options.reason.trim().to_owned(),
        via: Some(via),
        signature: None,
    };
    let decision = signing::sign_if_needed(project, decision, options.key)?;
    if project.repo.ignores(decision.path().as_str())? {
        let message = format!("git ignores {}, so the gate would never see it", decision.path());
        return Err(Error::invalid(
            message,
            "take .accord/ out of .gitignore; decisions are committed",
        ));
    }
    Ok(decision)
}

/// Writes the decision's file.
pub(crate) fn write(editor: &Editor, decision: &Decision) -> Result<()> {
    editor.create(&[(decision.path(), record::write(decision))])
}

/// Writes the decision and makes `edit`, or does neither.
pub(crate) fn write_with<T>(
    editor: &Editor,
    decision: Option<&Decision>,
    edit: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(decision) = decision else { return edit() };
    write(editor, decision)?;
    edit().inspect_err(|_| drop(std::fs::remove_file(editor.disk.0.join(decision.path().as_str()))))
}

/// A function that says whether the gate would count a decision. It asks git only when first
/// called.
pub(crate) fn verifier(
    project: &Project,
) -> impl Fn(&RepoPath, &Decision) -> Result<bool, ReadError> {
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
        is_signed_or_landed(
            approvers,
            protected.iter().map(|files| files as &dyn Snapshot),
            path,
            decision,
        )
    }
}
