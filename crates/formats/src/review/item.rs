//! A remark on record. Its file is written once; what happens to it later is a decision.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Class, ItemId, Marker, guess};
use crate::keyword::keywords;
use crate::{Digest, RepoPath};

pub(super) const FOLDER: &str = ".accord/reviews";

keywords! {
    /// Where an item's class comes from.
    ClassifiedBy {
        Tag = "tag",
        Guess = "guess",
        Person = "person",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub id: ItemId,
    pub path: RepoPath,
    pub line: usize,
    pub text: String,
    pub class: Class,
    pub classified_by: ClassifiedBy,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
}

/// Says that a resolved item's comment has left the code, so the same words there are a new remark.
#[derive(Serialize)]
pub struct Stripped<'a> {
    pub id: &'a ItemId,
}

impl Item {
    pub fn folder() -> RepoPath {
        RepoPath::listed(FOLDER)
    }

    pub fn new(id: ItemId, path: &RepoPath, marker: &Marker) -> Self {
        let (class, classified_by) = match marker.tag {
            Some(tag) => (tag, ClassifiedBy::Tag),
            None => (guess(&marker.text), ClassifiedBy::Guess),
        };
        let text = marker.text.clone();
        let author = marker.author.clone();
        Self { id, path: path.clone(), line: marker.line, text, class, classified_by, author }
    }

    /// The class that its comment named.
    pub fn tag(&self) -> Option<Class> {
        (self.classified_by == ClassifiedBy::Tag).then_some(self.class)
    }

    /// The line is left out: two branches may record one remark at different lines.
    pub fn digest(&self) -> Digest {
        let class = self.class.as_str();
        let by = self.classified_by.as_str();
        let author = self.author.as_deref().unwrap_or_default();
        Digest::of([self.id.as_str(), self.path.as_str(), &self.text, class, by, author])
    }
}
