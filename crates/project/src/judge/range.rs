//! Turns `--base` and `--head` into a request for a verdict.

use accord_git::{Branch, Oid, Repo};
use accord_parallel as parallel;

use super::change::{Base, Head};
use super::request::{Caller, GateRequest};
use super::trunk::Trunk;
use crate::workspace::policy::{Policy, Protection, read_config};
use crate::{Error, Project, Result};

/// The two ends of a change, as the user typed them.
#[derive(Default)]
pub struct Range<'a> {
    /// What the change is to merge into. By default the protected branch.
    pub base: Option<&'a str>,
    /// The commit to judge. By default the work tree.
    pub head: Option<&'a str>,
}

impl<'r> GateRequest<'r> {
    /// The work tree, compared with the protected branch.
    pub(crate) fn for_work_tree(project: &'r Project) -> Result<Self> {
        Self::for_range(project, &Range::default())
    }

    /// The work tree, to show how things stand. On a protected branch, what is committed counts as
    /// landed, whether or not it has been pushed.
    pub(crate) fn for_status(project: &'r Project) -> Result<Self> {
        let base = checked_out_protected(project)?.map(Branch::full_name);
        Self::for_range(project, &Range { base: base.as_deref(), head: None })
    }

    /// The change that `range` names, under the policy of the protected branch that it goes into.
    pub(crate) fn for_range(project: &'r Project, range: &Range<'_>) -> Result<Self> {
        let repo = &project.repo;
        let revision = range.head.unwrap_or("HEAD");
        let (ends, own) = parallel::both(|| range.resolve(repo), || repo.branch_named(revision));
        let (head, given_base) = ends?;
        let own = own?;
        let tip = head.tips().first().copied();
        let protection = Protection::find(repo, read_config(head.files())?.as_ref())?;
        let trunk = Trunk::find(repo, &protection, own, range.base, tip)?;

        // A pending `git merge --squash` is a change even on a branch with no upstream.
        let mut squashed = repo.squashed().filter(|_| head.commit().is_none()).unwrap_or_default();
        squashed.retain(|commit| repo.has_commit(*commit));
        let other = trunk.as_ref().filter(|trunk| !trunk.is_own || !squashed.is_empty());
        let compared = given_base.or(other.map(|trunk| trunk.tip));
        let base =
            compared.zip(tip).map(|(it, tip)| repo.merge_base(it, tip)).transpose()?.flatten();

        let mut policy_at = trunk.as_ref().map(|trunk| trunk.tip).or(given_base);
        let mut landed = trunk.as_ref().map(|trunk| trunk.states.clone()).unwrap_or_default();
        // A range that has landed is judged as it was before it did. Otherwise its own files would
        // count as landed, and its own policy would apply.
        if let Some((given, tip)) = given_base.zip(tip).filter(|(_, tip)| base != Some(*tip)) {
            for state in std::mem::take(&mut landed) {
                landed.extend((!repo.contains(state, tip)?).then_some(state));
            }
            if let Some(state) = policy_at.filter(|state| !landed.contains(state)) {
                log::debug!("the head has landed already, so the policy from before it applies");
                policy_at = repo.merge_base(state, given)?.or(Some(given));
            }
        }
        let policy = Policy::at(repo, policy_at)?.filled_from(project.run_settings.as_ref());

        let mut branches = match (own, tip) {
            (Some(own), _) => vec![own.name.clone()],
            (None, Some(tip)) if base != Some(tip) => branches_of_detached(repo, tip)?,
            (None, _) => Vec::new(),
        };
        if let Some(newest) = squashed.first() {
            branches.extend(branches_at(repo, &[*newest])?);
        }
        let head = head.with_branches(branches).with_squashed(squashed);
        let trunk_name = trunk.filter(|trunk| !trunk.is_own).map(|trunk| trunk.label);
        let name = range.base.map(str::to_owned).or(trunk_name);
        Ok(Self::new(repo, Caller::Command, policy, head, Base { commit: base, name, landed }))
    }
}

impl Range<'_> {
    /// The head, and the commit that `--base` names.
    fn resolve<'r>(&self, repo: &'r Repo) -> Result<(Head<'r>, Option<Oid>)> {
        let revision = self.head.unwrap_or("HEAD");
        let [tip, base] = repo.resolve([revision, self.base.unwrap_or("HEAD")])?;
        let base = self.base.map(|name| base.ok_or_else(|| unknown_revision(repo, "--base", name)));
        let base = base.transpose()?;
        let head = if self.head.is_none() && repo.work_tree().is_some() {
            Head::of_work_tree(repo, tip)?
        } else {
            Head::of_commit(repo, tip.ok_or_else(|| unknown_revision(repo, "--head", revision))?)?
        };
        Ok((head, base))
    }
}

/// The names of the branches whose tip is one of `commits`.
pub(crate) fn branches_at(repo: &Repo, commits: &[Oid]) -> Result<Vec<String>> {
    let found = repo.branches()?.iter().filter(|branch| commits.contains(&branch.tip));
    Ok(found.map(|branch| branch.name.clone()).collect())
}

/// The branch that is checked out, if it is a protected one.
pub(crate) fn checked_out_protected(project: &Project) -> Result<Option<&Branch>> {
    let Some(own) = project.repo.branch_named("HEAD")? else { return Ok(None) };
    Ok(Protection::find(&project.repo, None)?.covers(&own.name).then_some(own))
}

/// The branches that a detached commit stands for. For a pull request, CI checks out a trial merge
/// whose subject has no name, so the branches that it merges count too.
fn branches_of_detached(repo: &Repo, tip: Oid) -> Result<Vec<String>> {
    let merged = repo.commit(tip)?.parents.into_iter().skip(1);
    branches_at(repo, &Vec::from_iter(merged.chain([tip])))
}

fn unknown_revision(repo: &Repo, flag: &str, revision: &str) -> Error {
    let help = if repo.is_shallow() {
        "this clone is shallow; fetch the commit, or run `git fetch --unshallow`"
    } else {
        "name a branch, tag or commit of this repository; fetch it first if it is on a remote"
    };
    Error::not_found(format!("{flag} `{revision}` is not a commit here"), help)
}
