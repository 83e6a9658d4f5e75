//! The files that a test result depends on.

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_gate::Layout;
use accord_git::Files;

use crate::Result;

#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub(crate) policy: &'a Config,
    pub(crate) layout: &'a Layout,
}

impl Binding<'_> {
    pub(super) fn covers(&self, path: &RepoPath) -> bool {
        // A script may be kept under `.accord/` too.
        let is_record = path.is_markdown() || path.extension() == "json";
        !(is_record && self.layout.is_document(path))
            && *path != self.policy.review.rules
            && !self.policy.proof.ignore.matches_path(path)
    }

    /// The files that matter and differ, in order.
    pub(super) fn differences(&self, one: &Files<'_>, other: &Files<'_>) -> Result<Vec<RepoPath>> {
        let mut paths = one.changed_from(other)?;
        paths.retain(|path| self.covers(path));
        Ok(paths)
    }
}
