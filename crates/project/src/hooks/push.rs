//! `pre-push` and `pre-receive`: a protected branch of another repository is to move.

use accord_gate::Selection;
use accord_git::{Files, Oid};

use super::{Hook, Session, Stance, commit_or_none};
use crate::hearing::{Hearing, Venue};
use crate::policy::{Policy, Protection};
use crate::{Error, Result};

struct Push<'a> {
    /// The remote's name or URL; empty on the receiving side.
    remote: &'a str,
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
    let push =
        Push { remote, branch, old: commit_or_none(repo, old)?, new: commit_or_none(repo, new)? };
    judge(session, &push, || {
        Ok(match source.strip_prefix("refs/heads/") {
            Some(name) => vec![name.to_owned()],
            None => {
                repo.branch_named(source)?.map(|branch| branch.name.clone()).into_iter().collect()
            }
        })
    })
}

/// One line of `<old> <new> <ref>`.
pub(super) fn before_receive(session: &mut Session<'_>, line: &str) -> Result<()> {
    let repo = session.repo;
    let [old, new, name] = line.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    // A push to a symbolic ref moves the branch behind it.
    let real = repo.symbolic_branch(name)?;
    let Some(branch) = real.as_deref().or(name.strip_prefix("refs/heads/")) else { return Ok(()) };
    let push = Push {
        remote: "",
        branch,
        old: commit_or_none(repo, old)?,
        new: commit_or_none(repo, new)?,
    };
    judge(session, &push, || {
        Ok(repo
            .branches()?
            .iter()
            .filter(|other| Some(other.tip) == push.new)
            .map(|other| other.name.clone())
            .collect())
    })?;
    let is_accepted = session
        .run
        .rulings
        .last()
        .is_some_and(|ruling| ruling.branch == branch && !ruling.refuses());
    push.new.filter(|_| is_accepted).inspect(|tip| session.note_patterns(*tip));
    Ok(())
}

fn judge(
    session: &mut Session<'_>,
    push: &Push<'_>,
    sources: impl Fn() -> Result<Vec<String>>,
) -> Result<()> {
    let repo = session.repo;
    // The remote's tip may never have been fetched.
    let old = push.old.filter(|tip| repo.has_commit(*tip));
    let mut policy = Policy::at(repo, old)?;
    if !session.is_protected(push.branch, &policy)? || session.is_skipped(push.branch, push.new)? {
        return Ok(());
    }
    if old.is_none() {
        policy = Policy::at(repo, stand_in(session, push)?)?;
    }
    let stance = Stance::under(&policy);
    let Some(new) = push.new else {
        let help = "take it out of `protected` in accord.toml first, or delete it on the server";
        session.rule(
            push.branch,
            Err(Error::refused(
                format!("{} is protected, and a push may not delete it", push.branch),
                help,
            )),
            stance,
        );
        return Ok(());
    };
    let on_server = session.hook == Hook::PreReceive;
    let outcome = (|| {
        let base = old.map(|old| repo.fork_point(old, new)).transpose()?.flatten();
        // After a forced push, what the old tip had is not this change's, unless it is being undone.
        let landed = match old {
            Some(old) if base != Some(old) && !repo.contains(old, new)? => vec![old],
            _ => Vec::new(),
        };
        let hearing = Hearing {
            venue: if on_server { Venue::Server } else { Venue::LocalHook },
            policy,
            head: Files::of_commit(repo, new)?,
            head_commit: Some(new),
            tips: vec![new],
            base,
            landed,
            branches: sources()?,
            against: push.old.map(|_| {
                if on_server {
                    push.branch.to_owned()
                } else {
                    format!("the remote's {}", push.branch)
                }
            }),
            selection: Selection::InScope,
        };
        hearing.judge(repo)
    })();
    session.rule(push.branch, outcome, stance);
    Ok(())
}

/// Whose policy applies when the branch is new there, or its tip is unknown here: the same
/// branch as last fetched, or another protected one. Never the commit that is being pushed.
fn stand_in(session: &Session<'_>, push: &Push<'_>) -> Result<Option<Oid>> {
    let mut branches = Protection::find(session.repo, None)?.branches(session.repo)?;
    branches.retain(|branch| branch.remote.is_some() || branch.name != push.branch);
    branches.sort_by_key(|branch| {
        (branch.remote.as_deref().unwrap_or_default() != push.remote, branch.name != push.branch)
    });
    Ok(branches.first().map(|branch| branch.tip))
}
