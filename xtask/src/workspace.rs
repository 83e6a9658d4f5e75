//! Where this repository is.

use std::path::Path;

/// The top folder of the checkout that this xtask was built from.
pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
