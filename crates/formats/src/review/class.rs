//! The classes of review remarks.

use crate::text::keywords;

keywords! {
    /// What a remark asks for. This decides who deals with it.
    Class {
        /// A change to the code.
        Fix = "fix",
        /// A change to what was asked for.
        Spec = "spec",
        /// An answer.
        Question = "question",
        /// A rule for all later work.
        Rule = "rule",
        /// An optional improvement.
        Suggestion = "suggestion",
    }
}

impl Class {
    /// Whether it must be dealt with before a merge.
    pub fn needs_action(self) -> bool {
        !matches!(self, Self::Rule | Self::Suggestion)
    }
}
