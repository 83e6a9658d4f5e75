//! The finish step: the approved code loses its `REVIEW:` comments, and nothing else changes.

use accord_engine::{Outcome, StepInput};
use accord_project::Result;
use accord_project::author::review::{self, ScanScope};

use super::context::Context;
use crate::remarks;

/// The subject of the step's commit.
pub(super) const SUBJECT: &str = "Strip the review markers";

pub(super) fn strip_markers(step: &Context<'_>) -> Result<Outcome> {
    if let Some(paths) = remarks::files_to_scan(step.tree)? {
        review::strip(&step.project, &ScanScope { paths: &paths, exclude: &[] })?;
    }
    let commit = step.tree.commit_all(SUBJECT)?;
    // A receipt holds only for the exact content, comments included, so the tests run again.
    if commit != step.input.commit && step.input.start.goal.spec().is_some() {
        let input = StepInput { commit, ..step.input.clone() };
        let stripped = Context::new(&input, step.environment)?;
        stripped.prove()?;
        stripped.undo_all("what changed after the approval")?;
    }
    Ok(Outcome::Done { reply: String::new() })
}
