//! Putting a person's decision on record.

use std::path::Path;

use accord_formats::decision::{Act, Decision, Subject};
use accord_formats::expectations::MIN_REASON_CHARS;
use accord_formats::{Digest, one_line, record};
use accord_gate::{Decisions, Snapshot};

use crate::project::Editor;
use crate::{Error, Project, Result, signing};

/// What the person says, and signs with.
#[derive(Clone, Copy, Default)]
pub struct Voice<'a> {
    pub why: &'a str,
    /// By default git's `user.signingkey`, where a signature is needed.
    pub key: Option<&'a Path>,
}

impl Voice<'_> {
    pub(crate) fn require_reason(&self) -> Result<()> {
        if one_line(self.why).chars().count() >= MIN_REASON_CHARS {
            return Ok(());
        }
        let message =
            format!("a decision takes a reason of at least {MIN_REASON_CHARS} characters");
        Err(Error::cannot(message, "say with --reason what a later reader needs to know"))
    }
}

/// The subject's next decision among `files`, signed where that is needed or asked for.
/// `digest` is of exactly what is decided on.
pub(crate) fn make(
    project: &Project,
    files: &dyn Snapshot,
    subject: Subject,
    act: Act,
    digest: Digest,
    voice: Voice<'_>,
) -> Result<Decision> {
    let last = Decisions::read(files, &subject)?.iter().map(|earlier| earlier.sequence).max();
    let now = jiff::Timestamp::now();
    let decision = Decision {
        subject,
        sequence: last.unwrap_or_default().saturating_add(1),
        act,
        digest,
        who: project.repo.setting("user.name")?.unwrap_or_else(|| "operator".into()),
        when: jiff::Timestamp::from_second(now.as_second()).unwrap_or(now),
        why: voice.why.trim().to_owned(),
        signature: None,
    };
    signing::signed(project, decision, voice.key)
}

pub(crate) fn write(editor: &Editor, decision: &Decision) -> Result<()> {
    editor.create(&[(decision.path(), record::write(decision))])
}

/// [`make`], then [`write`].
pub(crate) fn record(
    project: &Project,
    editor: &Editor,
    subject: Subject,
    act: Act,
    digest: Digest,
    voice: Voice<'_>,
) -> Result<Decision> {
    let decision = make(project, &editor.disk, subject, act, digest, voice)?;
    write(editor, &decision).map(|()| decision)
}
