//! The JSON of the actions that record a person's decision.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, Via};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Warning;
use crate::decisions::allow::Allowed;
use crate::decisions::retire::Retired;

/// A decision that has just been recorded.
#[derive(Serialize, JsonSchema)]
pub struct DecisionOutput {
    /// The file that records it.
    pub path: RepoPath,
    /// What was decided, such as `waive` or `allow`.
    kind: &'static str,
    /// The person who decided.
    pub who: String,
    /// How it came about.
    via: Option<Via>,
    /// Whether it has an SSH signature.
    pub signed: bool,
}

impl From<&Decision> for DecisionOutput {
    fn from(decision: &Decision) -> Self {
        Self {
            path: decision.path(),
            kind: decision.kind.name(),
            who: decision.who.clone(),
            via: decision.via,
            signed: decision.signature.is_some(),
        }
    }
}

/// The result of `allow`.
#[derive(Serialize, JsonSchema)]
pub struct AllowOutput {
    /// The file that was named.
    pub path: RepoPath,
    /// Each edit in it that is allowed, in words.
    pub allowed: Vec<String>,
    /// Other files with edits that the gate still refuses.
    pub elsewhere: BTreeSet<RepoPath>,
    /// Null if there was nothing to allow.
    pub decision: Option<DecisionOutput>,
}

impl From<Allowed> for AllowOutput {
    fn from(allowed: Allowed) -> Self {
        Self {
            decision: allowed.decision.as_ref().map(DecisionOutput::from),
            path: allowed.path,
            allowed: allowed.things,
            elsewhere: allowed.elsewhere,
        }
    }
}

/// The result of `retire`.
#[derive(Serialize, JsonSchema)]
pub struct RetireOutput {
    /// The files that the decision covers.
    pub files: Vec<RepoPath>,
    /// Those of them that still existed, and were deleted.
    pub deleted: Vec<RepoPath>,
    /// What stays because another spec uses it, in words.
    pub kept: Vec<String>,
    /// Copies of the deleted files that had uncommitted text.
    copies: Vec<SavedCopy>,
    /// Null if it was retired already.
    pub decision: Option<DecisionOutput>,
}

/// A deleted file, and where its copy is.
#[derive(Serialize, JsonSchema)]
struct SavedCopy {
    path: RepoPath,
    copy: String,
}

impl From<Retired> for RetireOutput {
    fn from(retired: Retired) -> Self {
        let copies = retired.copies.into_iter();
        Self {
            decision: retired.decision.as_ref().map(DecisionOutput::from),
            files: retired.files,
            deleted: retired.deleted,
            kept: retired.kept,
            copies: copies
                .map(|(path, copy)| SavedCopy { path, copy: copy.display().to_string() })
                .collect(),
        }
    }
}

impl RetireOutput {
    /// A warning for each deleted file that had uncommitted text.
    pub fn warnings(&self) -> Vec<Warning> {
        let warning = |SavedCopy { path, copy }: &SavedCopy| {
            let message = format!("{path} had text that was not committed");
            Warning::new(message, format!("a copy is kept at {copy}"))
        };
        self.copies.iter().map(warning).collect()
    }
}
