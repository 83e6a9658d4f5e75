//! Finds the branches that were merged to make a head.
//!
//! A merge commit has never been tested itself. The receipts of the branches that it merges count
//! for it, as long as git did the merging and nobody edited code along the way.

use std::cmp::Reverse;
use std::path::PathBuf;

use accord_formats::RepoPath;
use accord_gate::TestInputs;
use accord_git::{Files, Oid, Operation, Repo};
use serde::{Deserialize, Serialize};

use super::store;
use crate::Result;

/// A squash or a fast-forward. Git's history does not show these, so a hook records them.
#[derive(Deserialize, Serialize)]
struct RecordedMerge {
    before: String,
    incoming: String,
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("landings")
}

/// The record's file. It is named after the tree, so that rewording the commit keeps it.
fn file(repo: &Repo, result: Oid) -> Result<PathBuf> {
    Ok(folder(repo).join(format!("{}.json", repo.tree_of(result)?)))
}

/// Records that merging `incoming` into `before` gave `result`. Without the record a later push
/// only asks for a new run, so a failure to write it is no error.
pub(crate) fn remember_merge(repo: &Repo, before: Oid, incoming: Oid, result: Oid) {
    let recorded = RecordedMerge { before: before.to_string(), incoming: incoming.to_string() };
    if let Err(error) = file(repo, result).and_then(|file| store::write(&file, &recorded)) {
        log::debug!("the merge of {incoming} is not recorded: {error}");
    }
    let mut files = store::list(&folder(repo));
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|of| of.modified()).ok()));
    store::drop_old(&files);
}

/// How a commit or the head was made: `incoming` was merged into `onto`. An ordinary commit has no
/// `incoming`.
struct Step {
    onto: Oid,
    incoming: Vec<Oid>,
}

impl Step {
    fn to_commit(repo: &Repo, commit: Oid) -> Result<Option<Self>> {
        let known = |hex: &str| repo.parse_oid(hex).filter(|id| repo.has_commit(*id));
        let parents = repo.commit(commit)?.parents;
        let recorded = store::read::<RecordedMerge>(&file(repo, commit)?);
        if let Some((onto, incoming)) =
            recorded.and_then(|it| known(&it.before).zip(known(&it.incoming)))
            && onto != commit
            && !matches!(parents[..], [first, _, ..] if first == onto)
            && repo.contains(commit, onto)?
        {
            return Ok(Some(Self { onto, incoming: vec![incoming] }));
        }
        let has_parents = parents.iter().all(|parent| repo.has_commit(*parent));
        let step = |(onto, rest): (&Oid, &[Oid])| Self { onto: *onto, incoming: rest.to_vec() };
        Ok(parents.split_first().filter(|_| has_parents).map(step))
    }

    fn to_head(repo: &Repo, head: &Ancestry) -> Result<Option<Self>> {
        let Some((&first, others)) = head.tips.split_first() else { return Ok(None) };
        if !head.is_commit {
            let mut incoming = repo.incoming_commits(&Operation::Merge)?;
            if incoming.is_empty() {
                incoming = repo.incoming_commits(&Operation::Squash(Vec::new()))?;
            }
            return Ok(Some(Self { onto: first, incoming }));
        }
        let step = Self::to_commit(repo, first)?;
        // A receipt for an earlier commit of a squash says nothing of its last.
        Ok(match others.first() {
            None => step,
            Some(newest) => step.map(|step| Self { incoming: vec![*newest], ..step }),
        })
    }

    /// The files of `result` that differ from git's own merge. `None` if git cannot say.
    fn manual_edits(&self, repo: &Repo, result: &Files<'_>) -> Result<Option<Vec<RepoPath>>> {
        if self.incoming.is_empty() {
            return Ok(Some(result.changed_from(&Files::of_commit(repo, self.onto)?)?));
        }
        let Some((tree, mut edits)) = repo.trial_merge(self.onto, &self.incoming)? else {
            return Ok(None);
        };
        let Some(merged) = Files::of_loose_tree(repo, tree) else { return Ok(None) };
        edits.extend(result.changed_from(&merged)?);
        Ok(Some(edits))
    }
}

/// Where the judged content stands in history.
pub(crate) struct Ancestry {
    pub(crate) is_commit: bool,
    /// The commit and what it squashes, or the commits that uncommitted content is made from.
    pub(crate) tips: Vec<Oid>,
    /// States of the protected branch from before the change, whose receipts say nothing of it.
    pub(crate) known: Vec<Oid>,
}

/// A commit that went into the head, and whose receipts may count for it.
pub(super) struct MergedCommit {
    pub(super) commit: Oid,
    /// Whether no other work has landed after it.
    pub(super) is_last: bool,
    /// Whether it was merged together with other branches, which its results say nothing of.
    pub(super) has_siblings: bool,
    /// The files that were edited by hand after it. None is code, so only a test that names one is
    /// affected.
    pub(super) edited_since: Vec<RepoPath>,
}

/// All commits whose receipts may count for the head.
#[derive(Default)]
pub(super) struct MergedCommits {
    /// The newest first.
    pub(super) all: Vec<MergedCommit>,
    /// A source file that was edited in a merge commit, which ended the search.
    pub(super) edited_in_merge: Option<RepoPath>,
}

/// Walks back along the protected branch for as long as its commits only merge or edit documents.
pub(super) fn merged_commits(
    repo: &Repo,
    inputs: &TestInputs<'_>,
    head: &Ancestry,
    content: &Files<'_>,
) -> Result<MergedCommits> {
    let is_within = |tips: &[Oid], commit| -> Result<bool> {
        tips.iter().try_fold(false, |found, tip| Ok(found || repo.contains(*tip, commit)?))
    };
    let branches = repo.branches()?.iter();
    let protected: Vec<Oid> = branches
        .filter(|branch| inputs.policy.gate.protected.matches_branch(&branch.name))
        .map(|branch| branch.tip)
        .chain(head.known.iter().copied())
        .collect();
    let mut found = MergedCommits::default();
    let mut is_last = true;
    let mut edited_since = Vec::new();
    let mut next = Step::to_head(repo, head)?;
    let mut result = content.clone();
    for _ in 0..store::KEPT {
        let Some(step) = next else { break };
        let is_merge = !step.incoming.is_empty();
        if is_merge && !is_within(&protected, step.onto)? {
            break;
        }
        let Some(edits) = step.manual_edits(repo, &result)? else { break };
        if let Some(path) = edits.iter().find(|path| inputs.is_code(path)) {
            found.edited_in_merge = is_merge.then(|| path.clone());
            break;
        }
        edited_since.extend(edits.into_iter().filter(|path| !inputs.is_document(path)));
        let merged = |commit, is_last| MergedCommit {
            commit,
            is_last,
            has_siblings: step.incoming.len() > 1,
            edited_since: edited_since.clone(),
        };
        let mut brings_work = false;
        for &commit in &step.incoming {
            if !is_within(&head.known, commit)? {
                found.all.push(merged(commit, is_last));
                brings_work = true;
            }
        }
        if is_within(&head.known, step.onto)? {
            break;
        }
        is_last &= !brings_work;
        found.all.extend(is_merge.then(|| merged(step.onto, is_last)));
        next = Step::to_commit(repo, step.onto)?;
        result = Files::of_commit(repo, step.onto)?;
    }
    Ok(found)
}
