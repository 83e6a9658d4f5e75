//! All that can happen in a run. The journal stores these, so their JSON is a stored format.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use accord_formats::delivery::{Agent, Budget, Delivery, Human};
use accord_formats::{Slug, TaskId};
use serde::{Deserialize, Serialize};

use super::{Choice, Decider, Outcome, Review, Step, Usage};

#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(transparent)]
pub struct RunId(pub(crate) String);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub run: RunId,
    pub goal: Goal,
    pub settings: Settings,
    /// The user's checkout, which the run reads and never writes.
    pub checkout: PathBuf,
    pub worktree: PathBuf,
    pub branch: String,
    /// The commit that the worktree starts at.
    pub base: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Goal {
    /// A task with no spec. `spec` is the name that its spec will get.
    Task {
        task: TaskId,
        spec: Slug,
    },
    Spec {
        spec: Slug,
    },
    /// A file that stands as the approved spec.
    File(Brief),
}

impl Goal {
    /// The name by which its documents are found.
    pub(crate) fn document(&self) -> Option<&str> {
        match self {
            Self::Task { task, .. } => Some(task.as_str()),
            Self::Spec { spec } => Some(spec.as_str()),
            Self::File(_) => None,
        }
    }

    pub fn brief(&self) -> Option<&Brief> {
        if let Self::File(brief) = self { Some(brief) } else { None }
    }

    pub fn spec(&self) -> Option<&Slug> {
        match self {
            Self::Task { spec, .. } | Self::Spec { spec } => Some(spec),
            Self::File(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub file: PathBuf,
    /// The file as it was read.
    pub text: String,
    pub goal: String,
    pub checks: Vec<BriefCheck>,
    pub implement_instructions: String,
    pub review_instructions: String,
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BriefCheck {
    pub name: String,
    pub command: String,
    #[serde(default = "yes")]
    pub must_pass: bool,
}

fn yes() -> bool {
    true
}

/// Fixed when the run starts, so that an agent cannot change them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub agent: Agent,
    pub human: Human,
    pub budget: Budget,
    pub delivery: Delivery,
    pub autonomous: bool,
    pub opens_pr: bool,
}

impl Settings {
    /// Whether a spec goes on with no person's approval.
    pub(crate) fn passes_specs(&self) -> bool {
        self.autonomous || !self.human.spec
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started(Box<Start>),
    StepStarted {
        step: Step,
    },
    /// What an agent or a check is doing. It changes no state.
    Activity {
        text: String,
    },
    StepFinished {
        step: Step,
        outcome: Outcome,
        usage: Usage,
        /// The worktree's commit afterwards.
        commit: String,
    },
    /// What the decisions on record say of the submitted spec.
    SpecDecided {
        ruling: SpecDecision,
        who: String,
        comment: String,
    },
    /// The spec or its PRD is not what the run started from.
    SourcesChanged {
        what: String,
    },
    HandEdit {
        commit: String,
        files: Vec<String>,
    },
    /// The step that just ran has not kept what a person committed meanwhile.
    Clash(EditConflict),
    /// The worktree is as the person chose. `conflicts` are left for the step's agent to merge.
    ClashSettled {
        commit: String,
        conflicts: Vec<String>,
    },
    /// The answer to what the run waits for. `comment` binds all later steps.
    Decided {
        choice: Choice,
        comment: String,
        by: Decider,
    },
    /// A turn of the conversation about the open question.
    Talked {
        said: String,
        reply: String,
        usage: Usage,
    },
    Note {
        text: String,
    },
    Switched {
        switch: Switch,
        on: bool,
    },
    /// A person has left `REVIEW:` comments in the worktree.
    RemarksSubmitted,
    Redo {
        step: Step,
        note: String,
    },
    /// The worktree is back where the redone step began. `old` is a ref to what was undone.
    Rewound {
        commit: String,
        /// The files in which a person's edits were carried over.
        kept: Vec<String>,
        old: String,
    },
    Edited {
        edited: Edited,
        by: String,
    },
    PrRequested,
    /// `commit` is the approved result with the decisions that people have made since.
    LateDecisions {
        commit: String,
    },
    Applied {
        branch: String,
        commit: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditConflict {
    pub step: Step,
    pub files: Vec<String>,
    /// The content before the step, with the person's edits, and as the step left it.
    pub base: String,
    pub mine: String,
    pub theirs: String,
}

/// A person's version of one of the run's documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "document", rename_all = "snake_case")]
pub enum Edited {
    /// It is in the worktree, and needs approval.
    Spec,
    Goal(Brief),
    Plan {
        text: String,
    },
    Review(Review),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpecDecision {
    Approved,
    Returned,
    Escalated,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    AskOnFailure,
    StopAfterStep,
}
