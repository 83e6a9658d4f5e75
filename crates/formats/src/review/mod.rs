//! Review remarks: the `REVIEW:` markers that people leave in code comments, and the items that
//! record them.

mod class;
mod classify;
mod continuation;
mod id;
mod item;
mod markers;
mod strip;

pub use class::Class;
pub use classify::guess;
pub use continuation::has_long_remark;
pub use id::ItemId;
pub use item::{ClassifiedBy, Item, Stripped};
pub use markers::{Marker, can_have_markers, markers};
pub use strip::{strip, strip_some};
