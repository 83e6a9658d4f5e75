//! `expect`: edits the wishes in a task's expectations file.

mod add;
mod advice;
mod file;
mod link;
mod overrides;
mod status;
mod sync;

pub(crate) use add::WishWriter;
pub use add::{NewWish, add};
pub use advice::{dropped_warnings, follow_up_warning, infer_evidence_type, old_override_warnings};
pub use file::Edited;
pub use link::link;
pub use overrides::override_wish;
pub use status::{StatusChange, set, show};
pub(crate) use sync::follow_spec;
pub use sync::sync;
