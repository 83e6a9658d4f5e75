//! Finds out whether a change is the exact revert of commits of the protected branch.

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, DecisionKind, FOLDER};
use accord_gate::{Revert, RevertedCommit, Snapshot, read_record};
use accord_git::{Files, Oid, Repo};

use crate::Result;

/// A change, and the branch whose commits it may revert.
pub(crate) struct RevertSearch<'r> {
    pub(crate) repo: &'r Repo,
    /// The protected branch's tip.
    pub(crate) trunk: Option<Oid>,
    pub(crate) base: Option<Oid>,
    pub(crate) head: &'r Files<'r>,
}

impl RevertSearch<'_> {
    /// `None` if the change is no exact revert.
    pub(crate) fn find(&self) -> Result<Option<Revert>> {
        let repo = self.repo;
        let Some((trunk, base)) = self.trunk.zip(self.base) else { return Ok(None) };
        // `--base` may name a commit that never was on the protected branch.
        let Some(branch) = repo.fork_point(trunk, base)? else { return Ok(None) };
        let base = Files::of_commit(repo, base)?;
        let mut changed = Vec::new();
        for path in self.head.changed_from(&base)? {
            changed.extend((!self.is_new_allowance(&base, &path)?).then_some(path));
        }
        let Some(first) = changed.first() else { return Ok(None) };
        let Some(commits) = repo.reverted(branch, &base, self.head, &changed)? else {
            return Ok(None);
        };
        let mut reverted = Vec::new();
        for id in commits {
            reverted.push(RevertedCommit { id: id.to_string(), message: repo.commit(id)?.message });
        }
        Ok(Some(Revert { path: first.clone(), commits: reverted }))
    }

    /// A revert that loosens the policy takes an `allow`, whose record must not spoil it.
    fn is_new_allowance(&self, base: &Files<'_>, path: &RepoPath) -> Result<bool> {
        Ok(path.is_within(&RepoPath::listed(FOLDER))
            && !base.has(path)?
            && matches!(
                read_record::<Decision>(self.head, path)?,
                Some(Ok(Decision { kind: DecisionKind::Allow { .. }, .. }))
            ))
    }
}
