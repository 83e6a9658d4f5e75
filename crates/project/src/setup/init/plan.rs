//! [`Plan`]: what `init` is going to do.

use accord_formats::RepoPath;

use crate::Warning;

/// The files that `init` will write together, and the warnings that it will give.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) files: Vec<(RepoPath, String)>,
    pub(super) warnings: Vec<Warning>,
}
