//! `pre-push` and `pre-receive`: a protected branch of another repository is to move.

use accord_gate::{Layout, Snapshot, Verdict};
use accord_git::{Branch, Files, Oid, Repo};

use super::{OnFailure, Session, commit_or_none};
use crate::judge::change::{Base, Head};
use crate::judge::request::{Caller, GateRequest};
use crate::workspace::policy::{Policy, Protection, nearest, read_config};
use crate::{Error, GateResult, Result};

/// What is known of where a pushed commit comes from.
enum Source<'a> {
    /// What the user typed before the colon.
    Typed(&'a str),
    /// The receiving side sees only which branches the same push moves to that commit.
    Alongside(Vec<&'a str>),
}

struct Push<'a> {
    repo: &'a Repo,
    /// The remote's name or URL; `None` on the receiving side.
    remote: Option<&'a str>,
    source: Source<'a>,
    branch: &'a str,
    old: Option<Oid>,
    new: Option<Oid>,
}

/// One line of `<local ref> <local oid> <remote ref> <remote oid>`. The first may have spaces.
pub(super) fn before_push(session: &mut Session<'_>, remote: &str, line: &str) -> Result<()> {
    let repo = session.repo;
    let [old, name, new, source] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    let Some(branch) = name.strip_prefix("refs/heads/") else { return Ok(()) };
    let old = commit_or_none(repo, old)?;
    let new = commit_or_none(repo, new)?;
    let source = Source::Typed(source);
    rule_on(session, &Push { repo, remote: Some(remote), source, branch, old, new })
}

/// Lines of `<old> <new> <ref>`.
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
        let real = repo.symbolic_branch(&format!("refs/heads/{name}"))?;
        let branch = real.as_deref().unwrap_or(name);
        let alongside = updates.iter().filter(|other| other.1 == new).map(|other| other.2);
        let source = Source::Alongside(alongside.collect());
        let old = commit_or_none(repo, old)?;
        let new = commit_or_none(repo, new)?;
        rule_on(session, &Push { repo, remote: None, source, branch, old, new })?;
        let last = session.run.rulings.last();
        let is_accepted = last.is_some_and(|ruling| ruling.branch == branch && !ruling.refuses());
        new.filter(|_| is_accepted).inspect(|tip| session.note_patterns(*tip));
    }
    Ok(())
}

fn rule_on(session: &mut Session<'_>, push: &Push<'_>) -> Result<()> {
    let at_tip = Policy::at(push.repo, push.known_old())?;
    let is_protected =
        session.is_protected(push.branch, &at_tip)? || push.is_protected_by_default(&at_tip)?;
    if !is_protected || session.is_skipped(push.branch, push.new)? {
        return Ok(());
    }
    let policy = if push.known_old().is_some() { at_tip } else { push.policy()? };
    let stance = OnFailure::under(&policy);
    let outcome = match push.new {
        // A hook is not told whether the push is forced. A plain one would fail in any case.
        Some(_) if push.old != push.known_old() => Err(push.fetch_first()),
        Some(new) => push.judge(new, policy),
        None => Err(Error::refused(
            format!("{} is protected, and a push may not delete it", push.branch),
            "take it out of `protected` in accord.toml first",
        )),
    };
    session.rule(push.branch, outcome, stance);
    Ok(())
}

/// The commit that a push is compared with, and what to call it.
struct Target {
    tip: Option<Oid>,
    label: Option<String>,
}

impl Push<'_> {
    /// The remote's tip may never have been fetched.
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

    /// Until the remote has a policy the defaults hold there, whatever a local branch says.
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

    /// If the branch is new there, or its tip is unknown here, the policy is that of the same
    /// branch as last fetched, or of another protected one. Never that of the pushed commit.
    fn policy(&self) -> Result<Policy> {
        if let Some(old) = self.known_old() {
            return Policy::at(self.repo, Some(old));
        }
        let is_being_pushed = |branch: &Branch| {
            branch.remote.is_none()
                && !self.is_on_receiver(branch)
                && (branch.name == self.branch || Some(branch.tip) == self.new)
        };
        let stand_in = self
            .protected_branches()?
            .into_iter()
            .filter(|branch| !is_being_pushed(branch))
            .min_by_key(|branch| (!self.is_on_receiver(branch), branch.name != self.branch));
        let mut policy = Policy::at(self.repo, stand_in.map(|branch| branch.tip))?;
        // No check can have landed before the very first push.
        if let (None, None, Some(new)) = (stand_in, self.old, self.new) {
            let own = Policy::at(self.repo, Some(new))?.config;
            (policy.config.checks, policy.config.proof) = (own.checks, own.proof);
        }
        Ok(policy)
    }

    /// A branch that is new there is compared with the protected one that it was cut from.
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
        let Some(left) = tip.filter(|tip| Some(*tip) != base) else {
            return judge_from(policy, base, Vec::new());
        };
        // What the tip left behind had is not this change's, unless it is being undone.
        let landed = if repo.contains(left, new)? { Vec::new() } else { vec![left] };
        let proposed = read_config(&Files::of_commit(repo, new)?)?.unwrap_or_default();
        let layout = Layout::new([policy.config.paths.clone(), proposed.paths]);
        let added = judge_from(policy, base, landed)?;
        let Some(base) = base.filter(|_| added.report.verdict() != Verdict::Blocked) else {
            return Ok(added);
        };
        let earlier = before_reopened(repo, &layout, base, left, new)?;
        if earlier == Some(base) {
            return Ok(added);
        }
        let reopened = judge_from(self.policy()?, earlier, vec![left])?;
        Ok(if reopened.report.verdict() == Verdict::Blocked { reopened } else { added })
    }
}

/// A fast-forward leaves a feature's unfinished commits on the branch's own line, so going back
/// to `base` may reopen documents that were finished by `left`. This finds the commit before
/// their last edit, from which they show as part of the change. `None` if history ends first.
fn before_reopened(
    repo: &Repo,
    layout: &Layout,
    base: Oid,
    left: Oid,
    new: Oid,
) -> Result<Option<Oid>> {
    let head = Files::of_commit(repo, new)?;
    let left = Files::of_commit(repo, left)?;
    let mut unseen = head.changed_from(&left)?;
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
