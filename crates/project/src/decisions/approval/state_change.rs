//! The steps in the review of a spec.

use crate::{Error, Result};

/// A step in the review of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateChange {
    /// Ask a person to review it.
    Submit,
    /// Let it be built.
    Approve,
    /// Send it back for rework.
    Return,
    /// End the work.
    Reject,
}

impl StateChange {
    /// Fails for a return that does not say what must change.
    pub(super) fn require_comment(self, comment: &str) -> Result<()> {
        if self == Self::Return && comment.trim().is_empty() {
            let help = "say with --comment what must change";
            return Err(Error::invalid("a spec is returned with a comment", help));
        }
        Ok(())
    }
}
