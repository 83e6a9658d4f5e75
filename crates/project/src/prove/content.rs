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

/// Build tools bring these up to date as they run.
pub(super) fn is_lockfile(path: &RepoPath) -> bool {
    matches!(path.extension(), "lock" | "lockb" | "lockfile")
        || matches!(
            path.file_name(),
            "package-lock.json"
                | "npm-shrinkwrap.json"
                | "pnpm-lock.yaml"
                | "packages.lock.json"
                | "go.sum"
                | "go.work.sum"
                | "Package.resolved"
        )
}
