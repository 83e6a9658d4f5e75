//! A recorded review remark. Its file is written once; resolving or reclassifying it is a separate
//! decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::id::FOLDER;
use super::{Class, ItemId, Marker, guess};
use crate::text::keywords;
use crate::{Digest, RepoPath};

keywords! {
    /// Where an item's class comes from.
    ClassifiedBy {
        /// The marker named it, as in `REVIEW(rule):`.
        Tag = "tag",
        /// The classifier guessed it.
        Guess = "guess",
        /// A person chose it.
        Person = "person",
    }
}

/// A review remark as it is stored under `.accord/reviews`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    /// Its ID.
    pub id: ItemId,
    /// The file that it is about.
    pub path: RepoPath,
    /// The line that it is about, counted from 1.
    pub line: usize,
    /// The remark, on one line.
    pub text: String,
    /// What it asks for.
    pub class: Class,
    /// Where the class comes from.
    pub classified_by: ClassifiedBy,
    /// Who made the remark, if the marker says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// Whether a person submitted it, and was told that it is taken for a suggestion.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub noted: bool,
}

/// A record that a resolved item's marker was removed from the code. The same words in that file
/// are a new remark from then on.
#[derive(Serialize)]
pub struct Stripped<'a> {
    /// The resolved item.
    pub id: &'a ItemId,
}

impl Item {
    /// The folder that holds all items.
    pub fn folder() -> RepoPath {
        RepoPath::listed(FOLDER)
    }

    /// The item for `marker` in the file `path`. If the marker names no class, one is guessed.
    pub fn new(id: ItemId, path: &RepoPath, marker: &Marker) -> Self {
        let (class, classified_by) = match marker.tag {
            Some(tag) => (tag, ClassifiedBy::Tag),
            None => (guess(&marker.text), ClassifiedBy::Guess),
        };
        let text = marker.text.clone();
        let author = marker.author.clone();
        Self {
            id,
            path: path.clone(),
            line: marker.line,
            text,
            class,
            classified_by,
            author,
            noted: false,
        }
    }

    /// Its class, if its marker named it.
    pub fn tag(&self) -> Option<Class> {
        (self.classified_by == ClassifiedBy::Tag).then_some(self.class)
    }

    /// The digest that a decision about it is tied to. It leaves out the line, since two branches
    /// may record the same remark at different lines.
    pub fn digest(&self) -> Digest {
        let class = self.class.as_str();
        let by = self.classified_by.as_str();
        let author = self.author.as_deref().unwrap_or_default();
        let parts = [self.id.as_str(), self.path.as_str(), &self.text, class, by, author];
        Digest::of(parts.into_iter().chain(self.noted.then_some("noted")))
    }
}
