//! `pre-push` and `pre-receive`: judges a push before a protected branch of the receiving
//! repository moves.

use accord_gate::{Layout, Snapshot, Verdict};
use accord_git::{Branch, Files, Oid, Repo};

use super::session::{Session, commit_or_none};
use super::verdict::OnFailure;
use crate::judge::change::{Base, Head};
use crate::judge::request::{Caller, GateRequest};
use crate::workspace::policy::{Policy, Protection, is_protected, nearest, read_config};
use crate::{Error, GateResult, Result};

/// What is known of where a pushed commit comes from.
enum Source<'a> {
    /// What the user typed before the colon.
    Typed(&'a str),
    /// The receiving side sees only which branches the same push moves to that commit.
    Alongside(Vec<&'a str>),
}

/// The update of one branch in a push. `old` and `new` are `None` where the branch does not exist.
struct Push<'a> {
    repo: &'a Repo,
    /// The remote's name or URL; `None` on the receiving side.
    remote: Option<&'a str>,
    source: Source<'a>,
    branch: &'a str,
    old: Option<Oid>,
    new: Option<Oid>,
}

/// Handles one line of `pre-push`: `<local ref> <local oid> <remote ref> <remote oid>`. The first
/// may have spaces.
pub(super) fn before_push(session: &mut Session<'_>, remote: &str, line: &str) -> Result<()> {
    let repo = session.repo;
    let [old, name, new, source] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    let Some(branch) = name.strip_prefix("refs/heads/") else { return Ok(()) };
    let old = commit_or_none(repo, old)?;
    let new = commit_or_none(repo, new)?;
    let source = Source::Typed(source);
    judge_push(session, &Push { repo, remote: Some(remote), source, branch, old, new })
}

/// Handles the input of `pre-receive`: lines of `<old> <new> <ref>`.
pub(super) fn before_receive(session: &mut Session<'_>, input: &str) -> Result<()> {
    let repo = session.repo;
    let updates: Vec<(&str, &str, &str)> = input
        .lines()
        .filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [old, new, name] => Some((old, new, name.strip_prefix("refs/heads/")?)),
            _ => None,
        })
        .collect();
    for &(old, new, name) in &updates {
        // A push to a symbolic ref moves the branch behind it.
        let real = repo.alias_target(name)?;
        let branch = real.as_deref().unwrap_or(name);
        let alongside = updates.iter().filter(|other| other.1 == new).map(|other| other.2);
        let source = Source::Alongside(alongside.collect());
        let old = commit_or_none(repo, old)?;
        let new = commit_or_none(repo, new)?;
        judge_push(session, &Push { repo, remote: None, source, branch, old, new })?;
        let last = session.run.verdicts.last();
        let is_accepted =
            last.is_some_and(|verdict| verdict.branch == branch && !verdict.refuses());
        new.filter(|_| is_accepted).inspect(|tip| session.record_patterns(*tip));
    }
    Ok(())
}

fn judge_push(session: &mut Session<'_>, push: &Push<'_>) -> Result<()> {
    let at_tip = Policy::at(push.repo, push.known_old())?;
    if !is_protected(push.repo, push.branch, &at_tip)? && !push.is_protected_by_default(&at_tip)? {
        log::debug!("{} is not a protected branch", push.branch);
        if let (None, Some(new)) = (push.remote, push.new) {
            session.refuse_other_case(push.branch, new)?;
        }
        return Ok(());
    }
    if session.is_skipped(push.branch, push.new)? {
        return Ok(());
    }
    let policy = if push.known_old().is_some() { at_tip } else { push.policy()? };
    let on_failure = OnFailure::under(&policy);
    let outcome = match push.new {
        // A hook is not told whether the push is forced. A plain one would fail in any case.
        Some(_) if push.old != push.known_old() => Err(push.fetch_first()),
        Some(new) => push.judge(new, policy),
        None => Err(Error::refused(
            format!("{} is protected, and a push may not delete it", push.branch),
            "take it out of `protected` in accord.toml first",
        )),
    };
    session.add_verdict(push.branch, outcome, on_failure);
    Ok(())
}

/// The commit that a push is compared with, and what to call it.
struct Target {
    tip: Option<Oid>,
    label: Option<String>,
}

impl Push<'_> {
    /// The receiver's tip, if this repository has that commit.
    fn known_old(&self) -> Option<Oid> {
        self.old.filter(|tip| self.repo.has_commit(*tip))
    }

    fn fetch_first(&self) -> Error {
        // A URL may have a password in it.
        let remote = self.remote.filter(|name| !name.contains([':', '@'])).unwrap_or("URL");
        Error::refused(
            format!("the remote's {} has commits that this clone lacks", self.branch),
            format!("fetch first, with `git fetch {remote} {}`, and merge or rebase", self.branch),
        )
    }

    fn is_on_receiver(&self, branch: &Branch) -> bool {
        branch.remote.as_deref() == self.remote
    }

    fn protected_branches(&self) -> Result<Vec<&Branch>> {
        Protection::find(self.repo, None)?.branches(self.repo)
    }

    /// Whether the defaults protect the branch. They hold until the remote has a policy, whatever a
    /// local branch says.
    fn is_protected_by_default(&self, at_tip: &Policy) -> Result<bool> {
        if self.remote.is_none() || at_tip.is_written || !at_tip.protects(self.branch) {
            return Ok(false);
        }
        for branch in self.protected_branches()? {
            if branch.remote.is_some() && Policy::at(self.repo, Some(branch.tip))?.is_written {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The policy at the receiver's tip. If the branch is new there, or its tip is unknown here, it
    /// is that of the same branch as last fetched, or of another protected one. It is never that of
    /// the pushed commit.
    fn policy(&self) -> Result<Policy> {
        if let Some(old) = self.known_old() {
            return Policy::at(self.repo, Some(old));
        }
        let is_being_pushed = |branch: &Branch| {
            branch.remote.is_none()
                && !self.is_on_receiver(branch)
                && (branch.name == self.branch || Some(branch.tip) == self.new)
        };
        let nearest_branch = self
            .protected_branches()?
            .into_iter()
            .filter(|branch| !is_being_pushed(branch))
            .min_by_key(|branch| (!self.is_on_receiver(branch), branch.name != self.branch));
        let mut policy = Policy::at(self.repo, nearest_branch.map(|branch| branch.tip))?;
        // No check can have landed before the very first push.
        if let (None, None, Some(new)) = (nearest_branch, self.old, self.new) {
            let own = Policy::at(self.repo, Some(new))?.config;
            (policy.config.checks, policy.config.proof) = (own.checks, own.proof);
        }
        Ok(policy)
    }

    /// The receiver's tip. A branch that is new there is compared with the protected one that it
    /// forks from.
    fn target(&self, new: Oid) -> Result<Target> {
        let label = |name: &str| match self.remote {
            Some(_) => format!("the remote's {name}"),
            None => name.to_owned(),
        };
        if self.old.is_some() {
            return Ok(Target { tip: self.old, label: Some(label(self.branch)) });
        }
        let mut others = self.protected_branches()?;
        others.retain(|other| self.is_on_receiver(other) && other.name != self.branch);
        let parent = nearest(self.repo, &others, new)?.map(|(branch, _)| branch);
        Ok(Target {
            tip: parent.map(|branch| branch.tip),
            label: parent.map(|branch| label(&branch.name)),
        })
    }

    /// The branch that was named as the source, or else those that are at `new`.
    fn source_branches(&self, new: Oid) -> Result<Vec<String>> {
        let alongside = match &self.source {
            // Git spells out a branch's name, which spares listing them all.
            Source::Typed(revision) if let Some(name) = revision.strip_prefix("refs/heads/") => {
                return Ok(vec![name.to_owned()]);
            }
            Source::Typed(revision) => match self.repo.branch_named(revision)? {
                Some(branch) => return Ok(vec![branch.name.clone()]),
                None => &[][..],
            },
            Source::Alongside(names) => names,
        };
        let at_new = self.repo.branches()?.iter().filter(|branch| branch.tip == new);
        let names = at_new.map(|branch| branch.name.as_str()).chain(alongside.iter().copied());
        Ok(names.map(str::to_owned).collect())
    }

    fn judge(&self, new: Oid, policy: Policy) -> Result<GateResult> {
        let repo = self.repo;
        let Target { tip, label } = self.target(new)?;
        let caller = if self.remote.is_some() { Caller::LocalHook } else { Caller::Server };
        let judge_from = |policy, commit, landed| {
            let head = Head::of_commit(repo, new)?.with_branches(self.source_branches(new)?);
            let base = Base { commit, name: label.clone(), landed };
            GateRequest::new(repo, caller, policy, head, base).judge()
        };
        let base = tip.map(|tip| repo.fork_point(tip, new)).transpose()?.flatten();
        let Some(old_tip) = tip.filter(|tip| Some(*tip) != base) else {
            return judge_from(policy, base, Vec::new());
        };
        // This is a force push. Files that the old tip has too are no part of the change, unless
        // the push only rewinds the branch.
        let landed = if repo.contains(old_tip, new)? { Vec::new() } else { vec![old_tip] };
        let proposed = read_config(&Files::of_commit(repo, new)?)?.unwrap_or_default();
        let layout = Layout::new([policy.config.paths.clone(), proposed.paths]);
        let added = judge_from(policy, base, landed)?;
        let Some(base) = base.filter(|_| added.report.verdict() != Verdict::Blocked) else {
            return Ok(added);
        };
        let earlier = before_reopened(repo, &layout, base, old_tip, new)?;
        if earlier == Some(base) {
            return Ok(added);
        }
        log::debug!("the force push may reopen finished documents; judging from before them");
        let reopened = judge_from(self.policy()?, earlier, vec![old_tip])?;
        Ok(if reopened.report.verdict() == Verdict::Blocked { reopened } else { added })
    }
}

/// The commit from which reopened documents show as part of the change. `None` if history ends
/// first.
///
/// A fast-forward leaves a feature's unfinished commits on the protected branch. Going back to
/// `base` may therefore reopen documents that were finished at `old_tip`. This finds the commit
/// before their last edit.
fn before_reopened(
    repo: &Repo,
    layout: &Layout,
    base: Oid,
    old_tip: Oid,
    new: Oid,
) -> Result<Option<Oid>> {
    let head = Files::of_commit(repo, new)?;
    let old_tip = Files::of_commit(repo, old_tip)?;
    let mut unseen = head.changed_from(&old_tip)?;
    unseen.retain(|path| layout.is_document(path));
    let mut commit = base;
    loop {
        let files = Files::of_commit(repo, commit)?;
        for path in std::mem::take(&mut unseen) {
            unseen.extend((head.same_at(&files, &path)? && head.has(&path)?).then_some(path));
        }
        if unseen.is_empty() {
            return Ok(Some(commit));
        }
        match repo.commit(commit)?.parents.first().filter(|parent| repo.has_commit(**parent)) {
            Some(parent) => commit = *parent,
            None => return Ok(None),
        }
    }
}
