//! Wrong versions of a change: edits to its code that a good test must notice.

mod assertions;
mod code;
mod flips;
mod hunks;
mod versions;

pub use assertions::TestSource;
pub use code::ChangedFile;
pub use versions::{Applied, Version, VersionKind, WrongVersions};
