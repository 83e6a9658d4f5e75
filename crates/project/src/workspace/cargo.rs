//! Asking cargo about a workspace.

use std::path::Path;
use std::time::Instant;

use accord_formats::RepoPath;
use cargo_metadata::{Metadata, MetadataCommand};

use crate::{Error, Result};

/// The members of the workspace that `folder` is in, without their dependencies.
pub(crate) fn describe(top: &Path, folder: &RepoPath) -> Result<Metadata> {
    let folder = top.join(folder.as_str());
    let start = Instant::now();
    let metadata = MetadataCommand::new().no_deps().current_dir(&folder).exec();
    let ending = if metadata.is_ok() { "succeeded" } else { "failed" };
    log::debug!(
        "cargo metadata in {} {ending} after {} ms",
        folder.display(),
        start.elapsed().as_millis()
    );
    metadata.map_err(|error| {
        let help = "make `cargo metadata` work, then try again";
        Error::failed("cargo cannot describe the workspace", help).because(error)
    })
}

/// `path` as seen from the work tree `top`; `None` if it is outside. Neither may have a link in it.
pub(crate) fn within(top: &Path, path: impl AsRef<Path>) -> Option<RepoPath> {
    RepoPath::parse(path.as_ref().strip_prefix(top).ok()?.to_str()?)
}
