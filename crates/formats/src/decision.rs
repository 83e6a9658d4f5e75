//! What a person decided: who, when, what, why, and a digest of exactly what it was about.
//!
//! Each decision is a file of its own, so branches merge without conflict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::contract::Contract;
use crate::review::{Class, ItemId};
use crate::{CriterionId, Digest, RepoPath, Slug, TaskId, WishId, record};

pub const FOLDER: &str = ".accord/decisions";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub subject: Subject,
    /// One more than that of the subject's last decision. It orders them; clocks may not.
    pub sequence: u32,
    #[serde(flatten)]
    pub act: DecisionKind,
    pub digest: Digest,
    pub who: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub when: jiff::Timestamp,
    pub why: String,
    /// An SSH signature of [`Decision::signed_bytes`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Spec(Slug),
    Task(TaskId),
    Path(RepoPath),
    Review(ItemId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum DecisionKind {
    /// Puts a version of a spec up for review. Anyone may.
    Submit {
        contract: Contract,
    },
    /// Its `why`, if there is one, is a binding rule.
    Approve {
        contract: Contract,
    },
    /// Sends a version back for rework.
    Return,
    /// A return after too many reworks: a person takes over.
    Escalate,
    /// Ends the work.
    Reject,
    /// Carries the approval of the contract with the digest `from` over to another `base_sha`.
    Rebase {
        from: Digest,
        contract: Contract,
    },
    Waive {
        criterion: CriterionId,
    },
    /// Takes what a criterion cites as shown, though no test or check has passed.
    Accept {
        criterion: CriterionId,
    },
    /// Lets a wish fail, or be retired.
    Override {
        wish: WishId,
    },
    /// Lets these files be deleted.
    Retire {
        files: Vec<RepoPath>,
    },
    /// Lets the ratchet's findings with these digests through.
    Allow {
        breaches: Vec<Digest>,
    },
    /// Closes a review item.
    Resolve,
    /// Gives a review item this class, or confirms a guess.
    Reclassify {
        class: Class,
    },
}

impl Subject {
    /// Each subject has a folder, so that the gate reads only the decisions that it needs.
    pub fn folder(&self) -> RepoPath {
        let (kind, name) = match self {
            Self::Spec(slug) => ("specs", slug.as_str()),
            Self::Task(id) => ("tasks", id.as_str()),
            Self::Path(path) => ("paths", path.file_name()),
            Self::Review(id) => ("reviews", id.as_str()),
        };
        RepoPath::listed(FOLDER).join(kind).join(&name.replace(['/', '\\', '.'], "_"))
    }
}

impl DecisionKind {
    pub fn contract(&self) -> Option<&Contract> {
        match self {
            Self::Submit { contract }
            | Self::Approve { contract }
            | Self::Rebase { contract, .. } => Some(contract),
            _ => None,
        }
    }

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
            Self::Resolve => "resolve",
            Self::Reclassify { .. } => "reclassify",
        }
    }
}

impl Decision {
    /// All of the record but its signature, whatever the file's layout.
    pub fn signed_bytes(&self) -> Vec<u8> {
        record::write(&Self { signature: None, ..self.clone() }).into_bytes()
    }

    pub fn path(&self) -> RepoPath {
        let unique = Digest::of([record::write(self)]).cut(8);
        self.subject.folder().join(&format!(
            "{:04}-{}-{unique}.json",
            self.sequence,
            self.act.name()
        ))
    }
}
