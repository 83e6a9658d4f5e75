//! `expect`: edits the wishes in a task's expectations file.

mod add;
mod advice;
mod file;
pub(crate) mod labels;
mod link;
mod overrides;
mod status;
mod sync;

pub(crate) use add::WishWriter;
pub use add::{NewWish, add};
pub use advice::{dropped_warnings, follow_up_warning, infer_evidence_type, old_override_warnings};
pub use file::Edited;
pub use link::{link, located};
pub use overrides::override_wish;
pub use status::{StatusChange, findings_on, set, show};
pub(crate) use sync::follow_spec;
pub use sync::sync;
