//! `reference-transaction` and `pre-merge-commit`: judges a change before a protected branch of
//! this clone moves.

use accord_formats::config::Strictness;
use accord_git::{CommitInfo, Oid, Operation, Repo};

use super::session::{Session, commit_or_none};
use super::verdict::{HookVerdict, OnFailure, passes};
use super::{ignored, recover};
use crate::judge::change::{Base, Head};
use crate::judge::range::branches_at;
use crate::judge::receipts::remember_merge;
use crate::judge::request::{Caller, GateRequest};
use crate::workspace::policy::{Policy, is_protected, nearest_protected, remember_tip, tips_seen};
use crate::{Error, Result};

/// A protected branch, and where it has been.
struct ProtectedBranch<'a> {
    repo: &'a Repo,
    name: &'a str,
    current: Option<Oid>,
    /// Its tips on the team's remote.
    upstream: Vec<Oid>,
}

impl<'a> ProtectedBranch<'a> {
    /// `None` unless the branch `name` is protected.
    fn find(repo: &'a Repo, name: &'a str) -> Result<Option<Self>> {
        let current = repo.local_branch(name)?.map(|branch| branch.tip);
        // An update through a symbolic ref is listed again under the branch itself.
        let is_alias = current.is_none() && repo.alias_target(name)?.is_some();
        if is_alias || !is_protected(repo, name, &Policy::at(repo, current)?)? {
            log::debug!("{name} is not a protected branch");
            return Ok(None);
        }
        let mut upstream = Vec::new();
        for branch in repo.branches()?.iter().filter(|branch| branch.name == name) {
            if let Some(remote) = &branch.remote
                && repo.is_team_remote(remote, name)?
            {
                upstream.push(branch.tip);
            }
        }
        upstream.extend(
            repo.fetched_tip(name)?.filter(|tip| repo.has_commit(*tip) && !upstream.contains(tip)),
        );
        Ok(Some(Self { repo, name, current, upstream }))
    }

    /// Whether the remote's branch has itself been at `commit`.
    fn was_upstream(&self, commit: Oid) -> Result<bool> {
        for &tip in &self.upstream {
            if self.repo.fork_point(tip, commit)? == Some(commit) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the remote's branch has been at each of `commits`.
    fn all_upstream(&self, commits: &[Oid]) -> Result<bool> {
        commits.iter().try_fold(true, |all, commit| Ok(all && self.was_upstream(*commit)?))
    }

    /// The branch's tip. For a branch that is being created: its last known tip, the remote's, or
    /// that of the protected branch that `head` forks from.
    fn before(&self, head: Oid) -> Result<Option<Oid>> {
        let seen = || {
            tips_seen(self.repo).into_iter().find(|(name, _)| name == self.name).map(|(_, tip)| tip)
        };
        if let Some(tip) = self.current.or_else(seen).or(self.upstream.first().copied()) {
            return Ok(Some(tip));
        }
        Ok(nearest_protected(self.repo, None, head)?.map(|(branch, _)| branch.tip))
    }

    /// The policy and the base for moving the branch to `head`.
    fn policy_and_base(&self, head: &Head<'_>) -> Result<(Policy, Base)> {
        let repo = self.repo;
        let tips = head.tips();
        let before = tips.first().map(|tip| self.before(*tip)).transpose()?.flatten();
        let mut landed = Vec::new();
        for state in before.iter().chain(&self.upstream) {
            for tip in tips {
                landed.extend(repo.fork_point(*state, *tip)?);
            }
        }
        let mut base = landed.first().copied();
        for &later in &landed {
            if base.map_or(Ok(false), |base| repo.contains(later, base))? {
                base = Some(later);
            }
        }
        // If the remote is ahead and the change builds on that, the remote's policy is the newer.
        let is_newer =
            base.zip(before).map_or(Ok(false), |(base, before)| repo.contains(base, before))?;
        let mut current = Vec::new();
        for state in landed.into_iter().chain(before) {
            // A state that the base has left behind, or that holds the head, would hide the change.
            let is_past = base.map_or(Ok(false), |base| repo.contains(base, state))?;
            let is_ahead = head.commit().map_or(Ok(false), |head| repo.contains(state, head))?;
            current.extend((!is_past && !is_ahead).then_some(state));
        }
        let policy = Policy::at(repo, if is_newer { base } else { before })?;
        let name = before.map(|_| self.name.to_owned());
        Ok((policy, Base { commit: base, name, landed: current }))
    }
}

/// The names of the branches that are coming in at `commits`.
fn source_branches(repo: &Repo, commits: &[Oid]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (_, given) in repo.merging() {
        names.extend(repo.branch_named(&given)?.map(|branch| branch.name.clone()));
    }
    if names.is_empty() { branches_at(repo, commits) } else { Ok(names) }
}

/// Handles one line of `reference-transaction`: `<old> <new> <ref>`. Git often gives zeros for the
/// old value although the ref exists, so that is not used.
pub(super) fn before_update(session: &mut Session<'_>, line: &str) -> Result<()> {
    let repo = session.repo;
    let [_, new, name] = line.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    if name == "ORIG_HEAD" {
        ignored::at_orig_head(session, new);
        return Ok(());
    }
    let Some(name) = name.strip_prefix("refs/heads/") else { return Ok(()) };
    let Some(target) = ProtectedBranch::find(repo, name)? else {
        if let Some(new) = repo.parse_oid(new).filter(|id| !id.is_zero())
            && let Some(verdict) = session.refuse_other_case(name, new)?.filter(|it| it.refuses())
        {
            let operation = repo.operation(name, &repo.commit(new)?)?;
            verdict.recovery = recover::after_refusal(repo, &operation, Some(new))?;
        }
        return Ok(());
    };
    if let Some(other) = new.strip_prefix("ref:") {
        // A protected branch may become a symbolic ref, but only to another protected one.
        let is_alias = other
            .strip_prefix("refs/heads/")
            .map_or(Ok(false), |other| is_protected(repo, other, &Policy::default()))?;
        if !is_alias && !session.is_skipped(name, None)? {
            let refusal = Error::refused(
                format!("{name} would become another name for {other}, and move unjudged with it"),
                "merge that branch instead",
            );
            session.add_verdict(
                name,
                Err(refusal),
                OnFailure::under(&Policy::at(repo, target.current)?),
            );
        }
        return Ok(());
    }
    // `git gc` deletes each loose ref once it is packed, so a deletion must pass.
    let Some(new) = commit_or_none(repo, new)? else {
        target.current.inspect(|tip| remember_tip(repo, name, *tip));
        return Ok(());
    };
    if target.current != Some(new)
        && !target.was_upstream(new)?
        && !session.is_skipped(name, Some(new))?
    {
        judge_update(session, &target, &repo.commit(new)?)?;
    }
    if !session.run.verdicts.last().is_some_and(HookVerdict::refuses) {
        remember_tip(repo, name, new);
        session.record_patterns(new);
        if target.current != Some(new) {
            ignored::after_landing(session);
        }
    }
    Ok(())
}

/// Judges moving the branch to `new`, and prepares the recovery from a refusal.
fn judge_update(
    session: &mut Session<'_>,
    target: &ProtectedBranch<'_>,
    new: &CommitInfo,
) -> Result<()> {
    let repo = target.repo;
    let operation = repo.operation(target.name, new)?;
    log::debug!("{} is to move to {}, by {operation:?}", target.name, new.id);
    let merged = new.parents.get(1..).unwrap_or_default();
    let squashed = match &operation {
        Operation::Squash(commits) => commits.as_slice(),
        _ => &[],
    };
    let sources = match &operation {
        Operation::Commit | Operation::CherryPick | Operation::Patch => Vec::new(),
        Operation::Merge => merged.to_vec(),
        Operation::Squash(commits) => Vec::from_iter(commits.first().copied()),
        _ => vec![new.id],
    };
    let branches = if sources.is_empty() { Vec::new() } else { source_branches(repo, &sources)? };
    let head = Head::of_commit(repo, new.id)?.with_branches(branches);
    let (policy, base) = target.policy_and_base(&head)?;
    if base.commit == Some(new.id) {
        // The branch goes back to where it has been, or is created from a protected one.
        log::debug!("{} has landed already, so there is nothing to judge", new.id);
        return Ok(());
    }
    let head =
        head.with_squashed(squashed.iter().copied().filter(|commit| repo.has_commit(*commit)));
    // A commit made on the branch, or a pull, as opposed to merging other work into it.
    let is_direct = match &operation {
        Operation::Commit => true,
        Operation::Merge => !merged.is_empty() && target.all_upstream(merged)?,
        Operation::Rebase(Some(onto)) => target.was_upstream(*onto)?,
        _ => false,
    };
    let only_warns = is_direct && policy.config.gate.direct_commits == Strictness::Warn;
    let wants_proof = policy.config.gate.require_proof;
    let mut on_failure = OnFailure::under(&policy);
    let outcome = GateRequest::new(repo, Caller::LocalHook, policy, head, base).judge();
    if on_failure == OnFailure::Refuse && only_warns && !passes(&outcome) {
        on_failure = OnFailure::Warn { has_remote: repo.has_remote()? };
    }
    let verdict = session.add_verdict(target.name, outcome, on_failure);
    if verdict.refuses() {
        verdict.recovery = recover::after_refusal(repo, &operation, Some(new.id))?;
        ignored::after_refusal(session, &operation, target.current.map(|before| (before, new.id)));
    } else if let Some(before) = target.current.filter(|_| wants_proof && !is_direct)
        && operation != Operation::Merge
    {
        remember_merge(repo, before, squashed.first().copied().unwrap_or(new.id), new.id);
    }
    Ok(())
}

/// Refuses a merge before the message editor opens. Warnings are left to `reference-transaction`,
/// which runs next.
pub(super) fn before_merge_commit(session: &mut Session<'_>) -> Result<()> {
    let repo = session.repo;
    let Some(name) = repo.current_branch()? else { return Ok(()) };
    let Some(target) = ProtectedBranch::find(repo, &name)? else { return Ok(()) };
    let merged: Vec<Oid> = repo.merging().into_iter().map(|(commit, _)| commit).collect();
    if session.skip.is_some() || (!merged.is_empty() && target.all_upstream(&merged)?) {
        return Ok(());
    }
    let tips = target.current.into_iter().chain(merged.iter().copied()).collect();
    let head = Head::of_index(repo, tips)?.with_branches(source_branches(repo, &merged)?);
    let (policy, base) = target.policy_and_base(&head)?;
    let on_failure = OnFailure::under(&policy);
    let verdict = session.add_verdict(
        &name,
        GateRequest::new(repo, Caller::LocalHook, policy, head, base).judge(),
        on_failure,
    );
    if verdict.refuses() {
        verdict.recovery = recover::after_refusal(repo, &Operation::Merge, None)?;
        ignored::after_refusal(session, &Operation::Merge, None);
    } else {
        session.run.verdicts.clear();
    }
    Ok(())
}
