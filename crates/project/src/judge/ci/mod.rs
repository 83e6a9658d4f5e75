//! `gate --ci`: the change that a CI job is about.
//!
//! Only the remote's branches count. A runner's local ones are left over from other jobs, or are
//! the very commit that is to be judged.

mod event;

use accord_gate::Selection;
use accord_git::{Branch, Oid, Repo};

use self::event::{Event, MANUAL_HELP, Trigger};
use super::change::{Base, Head};
use super::request::{Caller, GateRequest};
use crate::workspace::policy::{Policy, nearest};
use crate::{Error, GateResult, Project, Result};

/// The change that a CI job is about.
pub struct Change<'p> {
    project: &'p Project,
    head: Oid,
    branch: Option<String>,
    /// What the head is compared with, and its name.
    against: Option<(Oid, String)>,
    /// The state of the protected branch whose policy applies.
    trunk: Oid,
}

impl<'p> Change<'p> {
    /// Reads the job's variables and, with `may_fetch`, completes its clone.
    pub fn find(project: &'p Project, may_fetch: bool, progress: &dyn Fn(&str)) -> Result<Self> {
        let repo = &project.repo;
        let event = Event::from_environment()?;
        let name = if event.upstream.is_some() { "upstream" } else { "origin" };
        let remote = Remote { repo, name, may_fetch };
        if may_fetch {
            progress("git fetch, for the branches and their history");
            remote.fetch(event.upstream.as_deref())?;
        } else if repo.is_shallow() {
            let help = "check out the whole history, or leave out --no-fetch";
            return Err(Error::invalid("this clone is shallow", help));
        }
        let head = checked_out(repo, &event.commit)?;
        let (against, trunk) = remote.base_and_policy(&event, head)?;
        Ok(Self { project, head, branch: event.branch, against, trunk })
    }

    /// The verdict on the documents that `selection` picks, without running any test.
    pub fn judge(&self, selection: &Selection) -> Result<GateResult> {
        self.request(selection)?.judge()
    }

    /// The request for that verdict.
    pub(crate) fn request(&self, selection: &Selection) -> Result<GateRequest<'p>> {
        let repo = &self.project.repo;
        let (compared, name) = self.against.clone().unzip();
        let policy = Policy::at(repo, Some(self.trunk))?;
        let head = Head::of_commit(repo, self.head)?.with_branches(self.branch.clone());
        let base = Base {
            commit: compared.map(|tip| repo.merge_base(tip, self.head)).transpose()?.flatten(),
            name,
            landed: Vec::from_iter(compared.map(|_| self.trunk)),
        };
        GateRequest::new(repo, Caller::Command, policy, head, base)
            .selecting(selection.clone())
            .require_base()
    }
}

/// `HEAD`, which must contain the job's `commit`. A checkout of anything else might show no change,
/// and pass.
fn checked_out(repo: &Repo, commit: &str) -> Result<Oid> {
    match repo.resolve(["HEAD", commit])? {
        [Some(head), Some(commit)] if repo.contains(head, commit)? => Ok(head),
        _ => Err(Error::invalid(
            format!("this job is for the commit {commit}, which is not what is checked out"),
            "let the job check out its own commit, or pass --base and --head in place of --ci",
        )),
    }
}

/// The remote that has the branch that the change goes into.
struct Remote<'r> {
    repo: &'r Repo,
    name: &'static str,
    may_fetch: bool,
}

impl<'r> Remote<'r> {
    fn fetch(&self, upstream: Option<&str>) -> Result<()> {
        // In a fork, only its own remote has the history of the change.
        let sources =
            [("origin", "origin")].into_iter().chain(upstream.map(|url| (url, self.name)));
        for (source, name) in sources {
            self.repo.fetch_branches(source, name).map_err(|error| {
                let help = "let the job read the repository, or check out every branch with its \
                            history and pass --no-fetch";
                Error::from(error).with_help(help)
            })?;
        }
        Ok(())
    }

    /// What to compare `head` with, with its name, and the commit whose policy applies.
    fn base_and_policy(&self, event: &Event, head: Oid) -> Result<(Option<(Oid, String)>, Oid)> {
        let default = self.branch(&event.default_branch)?;
        let own = event.branch.as_deref();
        let root = match &event.trigger {
            // The push has landed, and must not say for itself whether the branch is protected.
            Trigger::Push { before: Some(before) } if own == Some(&default.name) => {
                self.former_tip(before)?
            }
            _ => default.tip,
        };
        let root = Policy::at(self.repo, Some(root))?;
        let protected = self.protected(&root, default)?;
        let is_protected = |name: &str| protected.iter().any(|branch| branch.name == name);
        let nearest_of = |branches: &[&'r Branch]| -> Result<&'r Branch> {
            Ok(nearest(self.repo, branches, head)?.map_or(default, |(branch, _)| branch))
        };
        let named = |branch: &Branch| Some((branch.tip, branch.label()));

        // An unguarded default branch must not lift the protection of `main`, and one with no
        // policy must not hide that of `develop`.
        let may_protect_itself = |name: &str| !root.is_written || Policy::default().protects(name);
        let is_trunk = |name: &str, tip: Option<Oid>| -> Result<bool> {
            if is_protected(name) || !may_protect_itself(name) {
                return Ok(is_protected(name));
            }
            let own = Policy::at(self.repo, tip)?;
            Ok(own.is_written && own.protects(name))
        };

        match (&event.trigger, own) {
            (Trigger::Request { target }, _) => {
                let target = self.branch(target)?;
                let is_trunk = is_trunk(&target.name, Some(target.tip))?;
                let trunk = if is_trunk { target } else { nearest_of(&protected)? };
                Ok((named(target), trunk.tip))
            }
            (Trigger::Push { before: Some(before) }, Some(own))
                if is_trunk(own, self.repo.resolve([before])?[0])? =>
            {
                let before = self.former_tip(before)?;
                Ok((Some((before, format!("{own} before the push"))), before))
            }
            (Trigger::Push { .. }, Some(own)) if is_protected(own) && own == default.name => {
                Ok((None, default.tip))
            }
            (Trigger::Push { .. }, _) => {
                let mut others = protected.clone();
                others.retain(|branch| Some(branch.name.as_str()) != own);
                let trunk = nearest_of(&others)?;
                Ok((named(trunk), trunk.tip))
            }
        }
    }

    /// The protected branches, or else the default one. The default branch comes first, so that it
    /// wins a tie in [`nearest`].
    fn protected(&self, policy: &Policy, default: &'r Branch) -> Result<Vec<&'r Branch>> {
        let mut protected: Vec<&Branch> =
            self.branches()?.filter(|branch| policy.protects(&branch.name)).collect();
        protected.sort_by_key(|branch| *branch != default);
        Ok(if protected.is_empty() { vec![default] } else { protected })
    }

    fn branches(&self) -> Result<impl Iterator<Item = &'r Branch>> {
        let all = self.repo.branches()?.iter();
        Ok(all.filter(|branch| branch.remote.as_deref() == Some(self.name)))
    }

    fn branch(&self, name: &str) -> Result<&'r Branch> {
        self.branches()?.find(|branch| branch.name == name).ok_or_else(|| {
            let help =
                if self.may_fetch { MANUAL_HELP } else { "fetch it, or leave out --no-fetch" };
            Error::not_found(format!("there is no branch {}/{name}", self.name), help)
        })
    }

    /// The commit that a branch was at before the push. After a force push it must be fetched by
    /// its ID.
    fn former_tip(&self, id: &str) -> Result<Oid> {
        let missing = |cause: &str| {
            let message = format!(
                "the branch was at {id} before this push, and its policy is needed, but {cause}"
            );
            Error::failed(message, MANUAL_HELP)
        };
        let commit = self.repo.parse_oid(id).ok_or_else(|| missing("that is no commit ID"))?;
        if !self.repo.has_commit(commit) {
            if !self.may_fetch {
                return Err(missing("this clone lacks that commit"));
            }
            self.repo
                .fetch_commit(self.name, commit)
                .map_err(|error| missing(&error.message).caused_by(error))?;
        }
        Ok(commit)
    }
}
