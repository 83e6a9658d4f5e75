//! Review remarks: the markers that people leave in comments, and the items made of them.

mod classify;
mod id;
mod item;
mod markers;
mod neighbours;
mod strip;

pub use classify::guess;
pub use id::ItemId;
pub use item::{ClassifiedBy, Item, Stripped};
pub use markers::{Marker, can_have_markers, markers};
pub use neighbours::has_long_remark;
pub use strip::strip;

use crate::keyword::keywords;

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

impl Class {
    /// Whether it must be dealt with before a merge.
    pub fn needs_action(self) -> bool {
        !matches!(self, Self::Rule | Self::Suggestion)
    }
}
