//! Branches, remotes and revisions, as git reports them.

use git2::Oid;

use super::branch::Branch;
use crate::{Repo, Result};

impl Repo {
    /// Every branch, the local ones first.
    pub fn branches(&self) -> Result<&[Branch]> {
        if let Some(known) = self.branches.get() {
            return Ok(known);
        }
        let format = "--format=%(objectname) %(refname) %(upstream:remotename) %(symref)";
        let listing = self.git(&["for-each-ref", format, "refs/heads", "refs/remotes"])?;
        let rows: Vec<Vec<&str>> = listing.lines().map(|line| line.split(' ').collect()).collect();
        let defaults: Vec<&str> = rows
            .iter()
            .filter_map(|row| row.get(3).copied())
            .filter(|to| to.starts_with("refs/remotes/"))
            .collect();
        let branch = |row: &Vec<&str>| {
            let [tip, full, upstream, ""] = row[..] else { return None };
            let (remote, name) = match full.strip_prefix("refs/heads/") {
                Some(name) => (None, name),
                None => full
                    .strip_prefix("refs/remotes/")?
                    .split_once('/')
                    .map(|(remote, name)| (Some(remote), name))?,
            };
            Some(Branch {
                name: name.to_owned(),
                remote: remote.map(str::to_owned),
                tip: self.parse_oid(tip)?,
                upstream_remote: Some(upstream)
                    .filter(|remote| !matches!(*remote, "" | "."))
                    .map(str::to_owned),
                is_remote_default: defaults.contains(&full),
            })
        };
        Ok(self.branches.get_or_init(|| rows.iter().filter_map(branch).collect()))
    }

    /// The commits that any ref points to: branches, tags, fetched pull requests, and each stash
    /// with its untracked files.
    pub fn all_tips(&self) -> Result<Vec<Oid>> {
        let mut tips = self.git_ids(&["rev-list", "--no-walk", "--all"])?;
        if let [Some(_)] = self.resolve(["refs/stash"])? {
            let stashes = self.git(&["rev-list", "--walk-reflogs", "--parents", "refs/stash"])?;
            tips.extend(stashes.split_whitespace().filter_map(|hex| self.parse_oid(hex)));
        }
        Ok(tips)
    }

    /// Whether a merge, rebase or the like has stopped on a conflict.
    pub fn has_conflicts(&self) -> Result<bool> {
        Ok(!self.git_records(&["ls-files", "-z", "--unmerged"])?.is_empty())
    }

    /// The local branch called `name`, if there is one.
    pub fn local_branch(&self, name: &str) -> Result<Option<&Branch>> {
        Ok(self.branches()?.iter().find(|branch| branch.remote.is_none() && branch.name == name))
    }

    /// Whether `remote` is where the team keeps the branch `name`. Another remote may be an agent's
    /// clone, whose commits have not passed the gate.
    pub fn is_team_remote(&self, remote: &str, name: &str) -> Result<bool> {
        let upstream =
            self.local_branch(name)?.and_then(|branch| branch.upstream_remote.as_deref());
        Ok(matches!(remote, "origin" | "upstream")
            || upstream == Some(remote)
            || self.is_only_remote_for(remote, name)?)
    }

    /// Whether there is no local branch `name` yet, and no other remote it could come from.
    fn is_only_remote_for(&self, remote: &str, name: &str) -> Result<bool> {
        let mut remotes = self.branches()?.iter().filter_map(|branch| branch.remote.as_deref());
        Ok(self.local_branch(name)?.is_none() && remotes.all(|other| other == remote))
    }

    /// The branch that is checked out, even if it has no commit yet.
    pub fn current_branch(&self) -> Result<Option<String>> {
        self.symbolic_branch("HEAD")
    }

    /// The branch that `name` is a symbolic ref to.
    fn symbolic_branch(&self, name: &str) -> Result<Option<String>> {
        let target = self.git_optional(&["symbolic-ref", "-q", name])?;
        Ok(target.and_then(|full| full.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The commit that each revision names, in one call.
    pub fn resolve<const N: usize>(&self, revisions: [&str; N]) -> Result<[Option<Oid>; N]> {
        let input: String = revisions
            .iter()
            .map(|name| format!("{}^{{commit}}\n", name.replace('\n', " ")))
            .collect();
        let output =
            self.git_bytes(&["cat-file", "--batch-check=%(objectname)"], input.as_bytes())?;
        let output = String::from_utf8_lossy(&output);
        let mut lines = output.lines();
        Ok(revisions.map(|_| self.parse_oid(lines.next()?)))
    }

    /// The commit that is checked out. `None` before the first commit.
    pub fn head_commit(&self) -> Result<Option<Oid>> {
        let [head] = self.resolve(["HEAD"])?;
        Ok(head)
    }

    /// The tip of the branch that `branch` tracks. `None` if it tracks none, which git reports as a
    /// failure.
    pub fn upstream_tip(&self, branch: &Branch) -> Option<Oid> {
        let [tip] = self.resolve([&format!("{}@{{upstream}}", branch.label())]).ok()?;
        tip
    }

    /// The branch that the local branch `name` is a symbolic ref to, if it is one.
    pub fn alias_target(&self, name: &str) -> Result<Option<String>> {
        self.symbolic_branch(&format!("refs/heads/{name}"))
    }

    /// The branch that a revision such as `main`, `origin/main` or `HEAD` means.
    pub fn branch_named(&self, revision: &str) -> Result<Option<&Branch>> {
        let current = if matches!(revision, "HEAD" | "@") { self.current_branch()? } else { None };
        let short = ["refs/heads/", "refs/remotes/"]
            .iter()
            .find_map(|prefix| revision.strip_prefix(prefix));
        let label = current.as_deref().or(short).unwrap_or(revision);
        Ok(self.branches()?.iter().find(|branch| branch.label() == label))
    }

    /// The commit that the last fetch saw for the branch `name` on the team's remote. A fetch
    /// straight into a local branch moves it before, or without, its remote-tracking branch.
    pub fn fetched_tip(&self, name: &str) -> Result<Option<Oid>> {
        let fetched =
            std::fs::read_to_string(self.git_dir().join("FETCH_HEAD")).unwrap_or_default();
        let source = format!("\tbranch '{name}' of ");
        let Some((start, url)) = fetched.lines().find_map(|line| line.split_once(&source)) else {
            return Ok(None);
        };
        for remote in self.git(&["remote", "-v"])?.lines().filter_map(|line| {
            line.strip_suffix(" (fetch)").or_else(|| Some(line.split_once(" (fetch) ")?.0))
        }) {
            let Some((remote, known)) = remote.split_once('\t') else { continue };
            if plain_url(known) == plain_url(url) && self.is_team_remote(remote, name)? {
                return Ok(start.split('\t').next().and_then(|hex| self.parse_oid(hex)));
            }
        }
        Ok(None)
    }
}

/// A URL as FETCH_HEAD has it: with no user name, and no `.git` or `/` at its end.
fn plain_url(url: &str) -> &str {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest);
    let url =
        url.split_once('@').filter(|(user, _)| !user.contains('/')).map_or(url, |(_, rest)| rest);
    url.trim_end_matches('/').trim_end_matches(".git")
}
