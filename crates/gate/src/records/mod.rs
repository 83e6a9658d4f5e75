//! The records in `.accord/`: people's decisions, and review items.

mod decisions;
mod review_item;
mod signatures;
mod spec_state;

pub(crate) use decisions::subject_at;
pub use decisions::{Decisions, read_record};
pub(crate) use review_item::read_item;
pub use review_item::{ReviewAnswer, ReviewItemStatus, recorded_items};
pub use signatures::{Trust, is_signed_or_landed};
pub use spec_state::SpecState;
