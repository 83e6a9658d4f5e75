//! Finds the protected branch that a change is to be merged into.

use accord_git::{Branch, Oid, Repo};

use crate::Result;
use crate::workspace::policy::{Policy, Protection, nearest, tips_seen};

/// The protected branch that a change is to be merged into.
pub(super) struct Trunk {
    /// Its name in messages.
    pub(super) label: String,
    pub(super) tip: Oid,
    /// Its tips here and on the remote.
    pub(super) states: Vec<Oid>,
    /// Whether the head is on this very branch, which has no upstream to compare with.
    pub(super) is_own: bool,
}

impl Trunk {
    fn of(branch: &Branch, states: Vec<Oid>, is_own: bool) -> Self {
        Self { label: branch.label(), tip: branch.tip, states, is_own }
    }

    /// `own` is the branch that `head` is on, and `base` is the value of `--base`.
    ///
    /// A protected `base` wins. Otherwise it is the protected branch that `head` forked from last
    /// or, for a head on a protected branch, that branch on the remote. If all are deleted, it is
    /// the one that a hook saw last.
    pub(super) fn find(
        repo: &Repo,
        protection: &Protection,
        own: Option<&Branch>,
        base: Option<&str>,
        head: Option<Oid>,
    ) -> Result<Option<Self>> {
        let mut branches = protection.branches(repo)?;
        if let Some(named) = base.map(|name| repo.branch_named(name)).transpose()?.flatten()
            && (protection.covers(&named.name) || has_the_only_policy(repo, named, &branches)?)
        {
            return Ok(Some(Self::of(named, vec![named.tip], false)));
        }
        let own = own.filter(|own| branches.contains(own));
        if let Some(own) = own {
            branches.retain(|branch| branch.remote.is_some() && *branch != own);
            let is_on_remote = branches.iter().any(|branch| branch.name == own.name);
            let upstream = if is_on_remote { None } else { repo.upstream_tip(own) };
            branches.retain(|branch| branch.name == own.name || Some(branch.tip) == upstream);
        }
        let found = match head {
            Some(head) => nearest(repo, &branches, head)?.map(|(branch, _)| branch),
            None => branches.first().copied(),
        };
        let last_seen = || tips_seen(repo).into_iter().find(|(name, _)| protection.covers(name));
        Ok(match (found, own) {
            (Some(found), _) => {
                let states = branches
                    .iter()
                    .filter(|branch| branch.name == found.name)
                    .map(|branch| branch.tip);
                Some(Self::of(found, states.collect(), false))
            }
            (None, Some(own)) => Some(Self::of(own, Vec::new(), true)),
            (None, None) => last_seen().map(|(name, tip)| Self {
                label: format!("{name} as last seen"),
                tip,
                states: vec![tip],
                is_own: false,
            }),
        })
    }
}

/// Whether `base` protects itself and no other protected branch has a policy. A team may work on
/// `develop` and keep a `main` that has never had one.
fn has_the_only_policy(repo: &Repo, base: &Branch, protected: &[&Branch]) -> Result<bool> {
    for branch in protected {
        if Policy::at(repo, Some(branch.tip))?.is_written {
            return Ok(false);
        }
    }
    let policy = Policy::at(repo, Some(base.tip))?;
    Ok(policy.is_written && policy.protects(&base.name))
}
