//! The values that the columns of the table of codes can have.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// How much a finding weighs. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Blocks the change.
    Error,
    /// Is probably a mistake, and blocks nothing.
    Warning,
    /// Only informs.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// The kind of thing that a code reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A document or record that is broken, unreadable or not filled in.
    Document,
    /// A criterion or wish that nobody has finished yet.
    OpenWork,
    /// What a criterion cites, before anything is run.
    Evidence,
    /// The result of a test or check, or the lack of one.
    TestResult,
    /// A wish that fails, or lacks what its status needs.
    Wish,
    /// A spec whose PRD or imported plan has changed.
    Stale,
    /// A criterion that only one of a spec and its PRD has.
    Drift,
    /// A review marker or review item.
    Review,
    /// A person's decision that is missing, outdated or negative.
    Decision,
    /// A change that weakens what has landed, or was submitted or approved.
    Weakening,
    /// Which files a change touches, and which specs it names.
    Scope,
    /// The settings, and where the gate runs.
    Setup,
    /// Something that is let through by exception. It makes a pass conditional.
    Exception,
}

/// Who can make a finding go away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedBy {
    /// Whoever wrote the change, which may be an agent.
    Author,
    /// The author, by undoing an edit or finishing the work; or else a person, by a decision.
    Either,
    /// Only a person.
    Person,
}

/// The command that settles a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// No command: a file has to be edited.
    Edit,
    /// `accord prove`.
    Prove,
    /// `accord spec approve`.
    Approve,
    /// `accord spec waive`.
    Waive,
    /// `accord spec accept`.
    Accept,
    /// `accord review resolve`.
    Resolve,
    /// `accord allow`.
    Allow,
    /// `accord expect override`.
    Override,
    /// `accord retire`.
    Retire,
    /// There is nothing to settle.
    Nothing,
}

/// What becomes of an error when the change is the exact revert of landed commits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnRevert {
    /// It becomes a warning.
    Warn,
    /// It is left out, since it reports the very point of the revert.
    Hide,
    /// It still blocks.
    Block,
    /// It still blocks if the revert leaves its document alone: other work is broken.
    BlockIfUntouched,
}

/// How `accord spec check` treats a finding. That command asks only whether a spec is sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InSpecCheck {
    /// As the gate does.
    Show,
    /// It becomes a warning.
    Warn,
    /// It is left out.
    Hide,
}
