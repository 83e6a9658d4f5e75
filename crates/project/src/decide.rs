//! Putting a person's decision on record.

use accord_formats::decision::{Act, Decision, Subject};
use accord_formats::{Digest, record};
use accord_gate::Decisions;

use crate::project::Editor;
use crate::{Project, Result};

/// `digest` is of exactly what is decided on.
pub(crate) fn record(
    project: &Project,
    editor: &Editor,
    subject: Subject,
    act: Act,
    digest: Digest,
    why: &str,
) -> Result<Decision> {
    let last =
        Decisions::read(&editor.disk, &subject)?.iter().map(|earlier| earlier.sequence).max();
    let now = jiff::Timestamp::now();
    let decision = Decision {
        subject,
        sequence: last.unwrap_or_default().saturating_add(1),
        act,
        digest,
        who: project.repo.setting("user.name")?.unwrap_or_else(|| "operator".into()),
        when: jiff::Timestamp::from_second(now.as_second()).unwrap_or(now),
        why: why.trim().to_owned(),
    };
    editor.create(&[(decision.path(), record::write(&decision))])?;
    Ok(decision)
}
