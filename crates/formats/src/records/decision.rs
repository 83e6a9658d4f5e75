//! A decision by a person: who made it, when and why, and a digest of exactly what it was about.
//!
//! Each decision has a file of its own, so that branches merge without conflicts.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::records::contract::Contract;
use crate::review::{Class, ItemId};
use crate::{CriterionId, Digest, RepoPath, Slug, TaskId, WishId, record};

/// The folder that holds all decisions.
pub const FOLDER: &str = ".accord/decisions";

/// One recorded decision, such as an approval or a waiver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// What it is about.
    pub subject: Subject,
    /// Its position among the subject's decisions. This orders them, because clocks may disagree.
    pub sequence: u32,
    /// What was decided.
    #[serde(flatten)]
    pub kind: DecisionKind,
    /// The digest of the content that was decided on. The decision lapses when that content
    /// changes.
    pub digest: Digest,
    /// The person who decided.
    pub who: String,
    /// The time of the decision.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub when: jiff::Timestamp,
    /// The reason that the person gave.
    pub why: String,
    /// How it came about. Some stored decisions lack this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
    /// An SSH signature of the rest of the record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

/// How a decision came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// By a command in a terminal.
    Terminal,
    /// By a command with no terminal, and no sign of a coding agent.
    Script,
    /// By a command that had an agent's variable, and was confirmed at the terminal.
    Confirmed,
    /// On the web page.
    Page,
    /// By a person's answer to a form in their MCP client.
    Mcp,
    /// By a coding agent, which can only submit, rebase or rename.
    Agent,
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a decision is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// A spec.
    Spec(Slug),
    /// A task and its wishes.
    Task(TaskId),
    /// A file.
    Path(RepoPath),
    /// A review item.
    Review(ItemId),
}

/// What was decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum DecisionKind {
    /// Asks for a review of this version of a spec. Anyone may do so.
    Submit {
        /// The version to review.
        contract: Contract,
    },
    /// Approves a version of a spec. The reason, if there is one, is a rule that the work must
    /// follow.
    Approve {
        /// The approved version.
        contract: Contract,
    },
    /// Sends a version of a spec back for rework.
    Return,
    /// Replaces a return after too many reworks. A person takes over.
    Escalate,
    /// Rejects a spec, which ends the work on it.
    Reject,
    /// Carries an approval over to another `base_sha`.
    Rebase {
        /// The digest of the contract that was approved.
        from: Digest,
        /// The same contract on its new base.
        contract: Contract,
    },
    /// Says that the subject had another name. The decisions under that name are moved to this
    /// one's folder as they are, and go on counting. Anyone may do so.
    Rename {
        /// The former name.
        from: Subject,
    },
    /// Lets the change merge without this criterion.
    Waive {
        /// The waived criterion.
        criterion: CriterionId,
    },
    /// Accepts a criterion's evidence, although no test or check has passed.
    Accept {
        /// The accepted criterion.
        criterion: CriterionId,
    },
    /// Lets a wish fail, or be withdrawn.
    Override {
        /// The overridden wish.
        wish: WishId,
    },
    /// Lets documents be deleted.
    Retire {
        /// The files that may be deleted.
        files: Vec<RepoPath>,
    },
    /// Allows an edit that weakens a spec, wish or setting.
    Allow {
        /// The digest of each finding that is allowed.
        breaches: Vec<Digest>,
    },
    /// Closes a review item.
    Resolve {
        /// Whether its comment is gone, so that the same words are a new remark from here on.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        removed: bool,
    },
    /// Changes a review item's class, or confirms a guessed one.
    Reclassify {
        /// The item's class from here on.
        class: Class,
    },
}

impl Subject {
    /// Its slug, ID or file name.
    pub fn name(&self) -> &str {
        match self {
            Self::Spec(slug) => slug.as_str(),
            Self::Task(id) => id.as_str(),
            Self::Path(path) => path.file_name(),
            Self::Review(id) => id.as_str(),
        }
    }

    /// The folder of this subject's decisions. With one for each subject, the gate reads only those
    /// it needs.
    pub fn folder(&self) -> RepoPath {
        let kind = match self {
            Self::Spec(_) => "specs",
            Self::Task(_) => "tasks",
            Self::Path(_) => "paths",
            Self::Review(_) => "reviews",
        };
        RepoPath::listed(FOLDER).join(kind).join(&self.name().replace(['/', '\\', '.'], "_"))
    }
}

impl DecisionKind {
    /// Whether only a person may decide this. With `[[approvers]]`, one of them must sign it.
    pub fn takes_person(&self) -> bool {
        !matches!(self, Self::Submit { .. } | Self::Rebase { .. } | Self::Rename { .. })
    }

    /// The contract that was submitted, approved or rebased.
    pub fn contract(&self) -> Option<&Contract> {
        match self {
            Self::Submit { contract }
            | Self::Approve { contract }
            | Self::Rebase { contract, .. } => Some(contract),
            _ => None,
        }
    }

    /// The kind as it is spelled in a record and in its file name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Submit { .. } => "submit",
            Self::Approve { .. } => "approve",
            Self::Return => "return",
            Self::Escalate => "escalate",
            Self::Reject => "reject",
            Self::Rebase { .. } => "rebase",
            Self::Waive { .. } => "waive",
            Self::Accept { .. } => "accept",
            Self::Override { .. } => "override",
            Self::Retire { .. } => "retire",
            Self::Allow { .. } => "allow",
            Self::Rename { .. } => "rename",
            Self::Resolve { .. } => "resolve",
            Self::Reclassify { .. } => "reclassify",
        }
    }
}

impl Decision {
    /// The bytes that are signed: the record without its signature, in a fixed layout.
    pub fn signed_bytes(&self) -> Vec<u8> {
        record::write(&Self { signature: None, ..self.clone() }).into_bytes()
    }

    /// The path of the file that stores this decision.
    pub fn path(&self) -> RepoPath {
        let unique = Digest::of([record::write(self)]).cut(8);
        self.subject.folder().join(&format!(
            "{:04}-{}-{unique}.json",
            self.sequence,
            self.kind.name()
        ))
    }
}
