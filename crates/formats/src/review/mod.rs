//! Review remarks: the markers that people leave in comments, and the items made of them.

mod classify;
mod item;

mod markers;
mod strip;

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;
use crate::{Digest, RepoPath, wording};
pub use markers::{can_have_markers, markers};
pub use strip::strip;

pub use classify::guess;
pub use item::{ClassifiedBy, Item, Stripped};

keywords! {
    /// What a remark asks for, which decides where it is sent.
    Class {
        Fix = "fix",
        Spec = "spec",
        Question = "question",
        Rule = "rule",
        Suggestion = "suggestion",
    }
}

/// An item's ID. It depends on the file and the words, so it survives moved lines.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ItemId(String);

impl ItemId {
    /// `copy` counts the earlier markers of the file that have the same words.
    pub fn of(path: &RepoPath, text: &str, copy: usize) -> Self {
        Self(format!("R-{}", Digest::of([path.as_str(), &wording(text), &copy.to_string()]).cut(8)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for ItemId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

/// A marker in a comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub id: ItemId,
    /// From 1.
    pub line: usize,
    /// The remark on one line, continuation lines included.
    pub text: String,
    pub tag: Option<Class>,
    pub author: Option<String>,
}
