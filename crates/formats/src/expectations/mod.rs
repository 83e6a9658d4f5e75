//! A task's `<ID>-expectations.md`: the wishes by which a person accepts the work. The format is
//! Datarim's.

pub mod budget;
mod document;
pub mod edit;
mod fields;
mod frontmatter;
mod history;
mod keywords;
mod labels;
mod parse_wish;
mod proof;
mod quantity;
mod schemas;
mod wish;

pub use document::Expectations;
pub use history::{HistoryEntry, HistoryLine};
pub use keywords::{EvidenceType, MIN_REASON_CHARS, OverrideAuthor, OverrideClass, WishStatus};
pub use labels::{LabelSet, Labels};
pub use wish::{BLANK_CRITERION, BLANK_WISH, Override, Wish};
