//! What a hook decided, and what it has to tell the user.

use accord_formats::RepoPath;
use accord_formats::config::Mode;
use accord_gate::Verdict;
use accord_git::SavedFiles;

use crate::workspace::policy::Policy;
use crate::{GateResult, Result};

/// A hook's answer for one protected branch.
pub struct HookVerdict {
    /// The branch's name.
    pub branch: String,
    /// The gate's verdict, or why there is none.
    pub outcome: Result<GateResult>,
    /// What follows if the change does not pass.
    pub on_failure: OnFailure,
    /// How to undo what a refused command left in the work tree.
    pub recovery: Option<RecoveryAdvice>,
}

/// What follows if the change does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    /// The branch does not move.
    Refuse,
    /// The branch moves, with a warning. This is for a plain commit or a pull.
    Warn {
        /// Whether the repository has a remote, where a push would be refused.
        has_remote: bool,
    },
    /// The branch moves, since the policy has `mode = "report"`.
    Report,
}

impl OnFailure {
    pub(super) fn under(policy: &Policy) -> Self {
        if policy.config.gate.mode == Mode::Report { Self::Report } else { Self::Refuse }
    }
}

impl HookVerdict {
    /// Whether the change passed the gate.
    pub fn passes(&self) -> bool {
        passes(&self.outcome)
    }

    /// Whether the hook stops git.
    pub fn refuses(&self) -> bool {
        self.on_failure == OnFailure::Refuse && !self.passes()
    }
}

/// Whether the gate gave a verdict, and it lets the change through.
pub(super) fn passes(outcome: &Result<GateResult>) -> bool {
    outcome.as_ref().is_ok_and(|result| result.report.verdict() != Verdict::Blocked)
}

/// All that one call of a hook decided.
#[derive(Default)]
pub struct HookRun {
    /// The answer for each protected branch that was to move.
    pub verdicts: Vec<HookVerdict>,
    /// The branches that `ACCORD_SKIP` let through unjudged.
    pub skipped: Vec<String>,
    /// What happened to files that the user has git ignore.
    pub ignored: Vec<Ignored>,
}

/// What a change did to a user's ignored files, by bringing files of the same name.
pub enum Ignored {
    /// They were overwritten, and have been restored.
    Restored(Vec<RepoPath>),
    /// They were overwritten by a refused merge. Undoing it restores them from these copies.
    Restorable(SavedFiles),
    /// They were overwritten by a merge that landed. These are their copies.
    Kept(SavedFiles),
    /// Git wrote these before any hook ran, so it is unknown whether the user had their own.
    MaybeLost(Vec<RepoPath>),
    /// They could not be saved or restored.
    Failed(accord_git::Error),
}

/// The state in which a refusal leaves the index and the work tree.
pub enum RecoveryAdvice {
    /// The hook has put the index and the work tree back itself.
    Restored,
    /// `hooks recover` will put them back. This git command does the same.
    Recover(String),
}
