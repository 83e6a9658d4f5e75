//! What the report says of each task and wish.

use std::fmt;

use accord_formats::expectations::WishStatus;
use accord_formats::{RepoPath, WishId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::evidence::TestRun;
use crate::findings::{Code, Finding};

/// A task that was judged.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskReport {
    /// The task's ID, as its file names spell it.
    pub task: String,
    /// The title in its description.
    pub title: Option<String>,
    /// The verdict on its wishes.
    pub verdict: WishVerdict,
    /// The wishes that block.
    pub focus: Vec<WishId>,
    /// All its wishes.
    pub wishes: Vec<WishReport>,
    /// Whether the gate has an error for any of the task's files.
    pub refused: bool,
    /// How far its specs are.
    #[serde(skip)]
    pub work: TaskWork,
}

/// How far the work on a task is, whatever its wishes say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskWork {
    /// It has no spec, and is not marked as closed.
    NoSpec,
    /// One of its specs has a criterion that is not covered.
    Open,
    /// Its specs are finished, or it has none and is marked as closed.
    Done,
}

impl TaskReport {
    /// Whether work on it is left.
    pub fn is_open(&self) -> bool {
        self.refused || self.wishes.iter().any(|wish| wish.status == WishStatus::Pending)
    }
}

/// The verdict on one expectations file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WishVerdict {
    /// No wish fails.
    Pass,
    /// Each wish that fails has an override.
    ConditionalPass,
    /// A wish blocks, or the file is missing.
    Blocked,
    /// The file is broken.
    Malformed,
}

impl WishVerdict {
    /// `blocking` and `findings` are the wishes that block and the findings of one file.
    pub(crate) fn new(is_malformed: bool, blocking: &[WishId], findings: &[Finding]) -> Self {
        if is_malformed {
            Self::Malformed
        } else if !blocking.is_empty() {
            Self::Blocked
        } else if findings.iter().any(|finding| finding.code.is_condition()) {
            Self::ConditionalPass
        } else {
            Self::Pass
        }
    }
}

impl fmt::Display for WishVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::ConditionalPass => "CONDITIONAL_PASS",
            Self::Blocked => "BLOCKED",
            Self::Malformed => "MALFORMED",
        })
    }
}

/// A wish that was judged.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WishReport {
    /// Its ID within the task.
    pub id: WishId,
    /// The status that its file gives it.
    pub status: WishStatus,
    /// The status that fresh test results give it, if they decide one.
    #[serde(skip)]
    pub result: Option<WishResult>,
}

/// The status that test results give a wish.
#[derive(Clone, Debug)]
pub struct WishResult {
    /// The expectations file that has the wish.
    pub path: RepoPath,
    /// `met`, `partial` or `missed`.
    pub status: WishStatus,
    /// What each piece of its evidence shows.
    pub evidence: Vec<EvidenceResult>,
}

/// What one test, check or file shows about a wish.
#[derive(Clone, Debug)]
pub struct EvidenceResult {
    /// One line, which reads the same for as long as the result is the same.
    pub summary: String,
    /// More detail. It may quote the output, so it is shown and never written to a file.
    pub(crate) cause: Option<String>,
    /// The run that it comes from, if something was run.
    pub run: Option<TestRun>,
    pub(crate) state: EvidenceState,
}

/// Whether a piece of evidence supports its wish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EvidenceState {
    Holds,
    /// It is missing or fails. The rules for all evidence report that.
    Fails,
    /// It breaks a rule that only wishes have, such as a budget.
    BreaksRule {
        code: Code,
        help: String,
    },
    NotRun,
}

impl EvidenceResult {
    pub(crate) fn new(state: EvidenceState, summary: String) -> Self {
        Self { summary, cause: None, run: None, state }
    }

    pub(crate) fn breaking_rule(code: Code, summary: String, help: &str) -> Self {
        Self::new(EvidenceState::BreaksRule { code, help: help.into() }, summary)
    }

    /// The summary, followed by its cause.
    pub fn full_text(&self) -> String {
        let cause = self.cause.as_ref().map(|cause| format!(": {cause}"));
        format!("{}{}", self.summary, cause.unwrap_or_default())
    }
}
