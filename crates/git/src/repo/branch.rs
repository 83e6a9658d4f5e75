//! A branch and the commit that it points to.

use git2::Oid;

/// A local or remote-tracking branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The name, without `refs/heads/` or the remote.
    pub name: String,
    /// The remote of a remote-tracking branch. `None` for a local one.
    pub remote: Option<String>,
    /// The commit that the branch points to.
    pub tip: Oid,
    /// For a local branch, the remote that it pulls from.
    pub(super) upstream_remote: Option<String>,
    /// Whether it is its remote's default branch.
    pub is_remote_default: bool,
}

impl Branch {
    /// The name of its ref, such as `refs/heads/main` or `refs/remotes/origin/main`.
    pub fn full_name(&self) -> String {
        let kind = if self.remote.is_some() { "remotes" } else { "heads" };
        format!("refs/{kind}/{}", self.label())
    }

    /// The name as a person would type it: `main` or `origin/main`.
    pub fn label(&self) -> String {
        self.remote
            .as_ref()
            .map_or_else(|| self.name.clone(), |remote| format!("{remote}/{}", self.name))
    }
}
