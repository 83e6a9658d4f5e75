//! The git hooks that accord uses.

use std::fmt;

/// A git hook in which accord runs the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// Runs before git makes a merge commit.
    PreMergeCommit,
    /// Runs before a push.
    PrePush,
    /// Runs before any ref moves, so it also sees fast-forwards, resets and rebases.
    ReferenceTransaction,
    /// Runs on the server, before it takes a push.
    PreReceive,
}

impl Hook {
    /// The hooks of a developer's clone.
    pub const LOCAL: [Self; 3] = [Self::PreMergeCommit, Self::PrePush, Self::ReferenceTransaction];
    /// The local hooks and the server's.
    pub const ALL: [Self; 4] =
        [Self::PreMergeCommit, Self::PrePush, Self::ReferenceTransaction, Self::PreReceive];

    /// Git's name for the hook, which is also its file name.
    pub fn name(self) -> &'static str {
        match self {
            Self::PreMergeCommit => "pre-merge-commit",
            Self::PrePush => "pre-push",
            Self::ReferenceTransaction => "reference-transaction",
            Self::PreReceive => "pre-receive",
        }
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
