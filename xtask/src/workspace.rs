//! Where this repository is.

use std::path::Path;

/// The top folder of the checkout that this xtask was built from.
pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// What cargo says of that checkout's own packages.
pub(crate) fn metadata() -> anyhow::Result<cargo_metadata::Metadata> {
    Ok(cargo_metadata::MetadataCommand::new().no_deps().current_dir(root()).exec()?)
}
