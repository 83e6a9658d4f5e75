//! Asking cargo about a workspace.

use std::path::Path;

use accord_formats::RepoPath;
use cargo_metadata::{Metadata, MetadataCommand};

use crate::{Error, Result};

/// The members of the workspace that `folder` is in, without their dependencies.
pub(crate) fn describe(top: &Path, folder: &RepoPath) -> Result<Metadata> {
    MetadataCommand::new().no_deps().current_dir(top.join(folder.as_str())).exec().map_err(
        |error| {
            Error::cannot(
                format!("cargo cannot describe the workspace: {error}"),
                "make `cargo metadata` work, then try again",
            )
        },
    )
}

/// `None` if `path` is outside the work tree `top`. Neither may have a link in it.
pub(crate) fn within(top: &Path, path: impl AsRef<Path>) -> Option<RepoPath> {
    RepoPath::parse(path.as_ref().strip_prefix(top).ok()?.to_str()?)
}
