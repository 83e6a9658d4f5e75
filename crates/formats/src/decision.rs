//! What a person decided: who, when, what, why, and a digest of exactly what it was about.
//!
//! Each decision is a file of its own, so branches merge without conflict.

use serde::{Deserialize, Serialize};

use crate::review::{Class, ItemId};
use crate::{Digest, RepoPath, record};

pub const FOLDER: &str = ".accord/decisions";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub subject: Subject,
    /// One more than that of the subject's last decision. It orders them; clocks may not.
    pub sequence: u32,
    #[serde(flatten)]
    pub act: Act,
    pub digest: Digest,
    pub who: String,
    pub when: jiff::Timestamp,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Review(ItemId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Act {
    /// Closes a review item.
    Resolve,
    /// Gives a review item this class, or confirms a guess.
    Reclassify { class: Class },
}

impl Subject {
    /// Each subject has a folder, so that the gate reads only the decisions that it needs.
    pub fn folder(&self) -> RepoPath {
        let (kind, name) = match self {
            Self::Review(id) => ("reviews", id.as_str()),
        };
        RepoPath::listed(FOLDER).join(kind).join(&name.replace(['/', '\\', '.'], "_"))
    }
}

impl Act {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Resolve => "resolve",
            Self::Reclassify { .. } => "reclassify",
        }
    }
}

impl Decision {
    pub fn path(&self) -> RepoPath {
        let unique = Digest::of([record::write(self)]).cut(8);
        self.subject.folder().join(&format!(
            "{:04}-{}-{unique}.json",
            self.sequence,
            self.act.name()
        ))
    }
}
