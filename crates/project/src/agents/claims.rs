//! What an agent may record about its own work. The gate still judges each claim, and setting a
//! criterion or a wish aside is left to a person.

use accord_formats::expectations::WishStatus;
use accord_formats::{CriterionId, RepoPath, TaskId, WishId, one_line};
use accord_gate::Finding;
use schemars::JsonSchema;
use serde::Serialize;

use crate::author::draft;
use crate::author::expect::{self, StatusChange};
use crate::author::spec::{self, EditedRow, RowChange};
use crate::{Error, Project, Result};

/// The most characters that an agent may put in one argument.
const MAX_CHARS: usize = 2000;

/// A wish's status as an agent has set it.
#[derive(Serialize, JsonSchema)]
pub struct WishClaim {
    task: TaskId,
    wish: WishId,
    /// The task's expectations file.
    path: RepoPath,
    /// The status that the wish had before.
    from: WishStatus,
    status: WishStatus,
    /// What the gate has against that file.
    findings: Vec<Finding>,
}

/// Sets a criterion's status and evidence. Refuses to waive or defer it.
pub fn set_criterion(
    project: &Project,
    spec: &str,
    id: CriterionId,
    change: &RowChange<'_>,
) -> Result<EditedRow> {
    draft::refuse_waiver(change.status)?;
    spec::set(project, spec, id, change)
}

/// Sets a wish to met, partial or missed. Refuses any other status.
pub fn set_wish(
    project: &Project,
    task: TaskId,
    wish: WishId,
    status: WishStatus,
    reason: &str,
) -> Result<WishClaim> {
    if status != WishStatus::Met && !status.is_failing() {
        return Err(Error::refused(
            format!("`{status}` would set the wish aside, which is for a person to do"),
            "say `met`, `partial` or `missed`, and use `ask_question` if it should be dropped",
        ));
    }
    require_text("reason", reason)?;
    let change = StatusChange { status, reason, phase: None, stage: None };
    let (from, edited) = expect::set(project, &task, &wish, &change)?;
    let (_, judged) = expect::show(project, &task)?;
    let mut findings = judged.report.into_data().findings;
    findings.retain(|finding| finding.place.path == edited.path);
    Ok(WishClaim { task, wish, path: edited.path, from, status, findings })
}

/// Fails if the agent's argument `name` is empty or too long.
pub fn require_text(name: &str, text: &str) -> Result<()> {
    if one_line(text).is_empty() {
        return Err(Error::invalid(format!("`{name}` is empty"), "say it in a sentence"));
    }
    require_short(name, text)
}

/// Fails if the agent's argument `name` is too long.
pub fn require_short(name: &str, text: &str) -> Result<()> {
    if text.chars().count() > MAX_CHARS {
        let message = format!("`{name}` has more than {MAX_CHARS} characters");
        return Err(Error::invalid(message, "shorten it"));
    }
    Ok(())
}
