//! The work that was merged to make a head. Its receipts count where git alone did the merging.

use std::cmp::Reverse;
use std::path::PathBuf;

use accord_formats::RepoPath;
use accord_gate::TestInputs;
use accord_git::{Files, Oid, Operation, Repo};
use serde::{Deserialize, Serialize};

use super::store;
use crate::Result;

/// A squash or a fast-forward, of which history keeps no trace.
#[derive(Deserialize, Serialize)]
struct Landing {
    before: String,
    incoming: String,
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("landings")
}

/// Named by the tree, which rewording the commit keeps.
fn file(repo: &Repo, result: Oid) -> Result<PathBuf> {
    Ok(folder(repo).join(format!("{}.json", repo.tree_of(result)?)))
}

/// Without this record a later push asks for a new run, so a failure to write it is no error.
pub(crate) fn remember(repo: &Repo, before: Oid, incoming: Oid, result: Oid) {
    let landing = Landing { before: before.to_string(), incoming: incoming.to_string() };
    let _ = file(repo, result).and_then(|file| store::write(&file, &landing));
    let mut files = store::list(&folder(repo));
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|of| of.modified()).ok()));
    store::drop_old(&files);
}

/// How a state came about.
struct Step {
    onto: Oid,
    incoming: Vec<Oid>,
}

impl Step {
    fn to_commit(repo: &Repo, commit: Oid) -> Result<Option<Self>> {
        let known = |hex: &str| repo.parse_oid(hex).filter(|id| repo.has_commit(*id));
        let parents = repo.commit(commit)?.parents;
        let landing = store::read::<Landing>(&file(repo, commit)?);
        if let Some((onto, incoming)) =
            landing.and_then(|it| known(&it.before).zip(known(&it.incoming)))
            && onto != commit
            && !matches!(parents[..], [first, _, ..] if first == onto)
            && repo.contains(commit, onto)?
        {
            return Ok(Some(Self { onto, incoming: vec![incoming] }));
        }
        let is_whole = parents.iter().all(|parent| repo.has_commit(*parent));
        let step = |(onto, rest): (&Oid, &[Oid])| Self { onto: *onto, incoming: rest.to_vec() };
        Ok(parents.split_first().filter(|_| is_whole).map(step))
    }

    fn to_head(repo: &Repo, head: &Head) -> Result<Option<Self>> {
        let Some((&first, others)) = head.tips.split_first() else { return Ok(None) };
        if !head.is_commit {
            let mut incoming = repo.brought_by(&Operation::Merge)?;
            if incoming.is_empty() {
                incoming = repo.brought_by(&Operation::Squash(Vec::new()))?;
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
    fn own_edits(&self, repo: &Repo, result: &Files<'_>) -> Result<Option<Vec<RepoPath>>> {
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
pub(crate) struct Head {
    pub(crate) is_commit: bool,
    /// The commit and what it squashes, or the commits that uncommitted content is made from.
    pub(crate) tips: Vec<Oid>,
    /// States of the protected branch from before the change, whose receipts say nothing of it.
    pub(crate) known: Vec<Oid>,
}

pub(super) struct Source {
    pub(super) commit: Oid,
    /// No other work has landed after it.
    pub(super) is_last: bool,
    /// It was merged together with other branches, which its results say nothing of.
    pub(super) has_siblings: bool,
    /// The files that were edited by hand after it, none of which every result depends on.
    pub(super) edited_since: Vec<RepoPath>,
}

#[derive(Default)]
pub(super) struct Sources {
    /// The newest first.
    pub(super) all: Vec<Source>,
    /// A file that a merge changed by itself.
    pub(super) smuggled: Option<RepoPath>,
}

/// Goes back along the protected branch for as long as it only merged and edited documents.
pub(super) fn sources(
    repo: &Repo,
    inputs: &TestInputs<'_>,
    head: &Head,
    content: &Files<'_>,
) -> Result<Sources> {
    let is_within = |tips: &[Oid], commit| -> Result<bool> {
        tips.iter().try_fold(false, |found, tip| Ok(found || repo.contains(*tip, commit)?))
    };
    let branches = repo.branches()?.iter();
    let protected: Vec<Oid> = branches
        .filter(|branch| inputs.policy.gate.protected.matches_branch(&branch.name))
        .map(|branch| branch.tip)
        .chain(head.known.iter().copied())
        .collect();
    let mut found = Sources::default();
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
        let Some(edits) = step.own_edits(repo, &result)? else { break };
        if let Some(path) = edits.iter().find(|path| inputs.is_code(path)) {
            found.smuggled = is_merge.then(|| path.clone());
            break;
        }
        edited_since.extend(edits.into_iter().filter(|path| !inputs.is_document(path)));
        let source = |commit, is_last| Source {
            commit,
            is_last,
            has_siblings: step.incoming.len() > 1,
            edited_since: edited_since.clone(),
        };
        let mut brings_work = false;
        for &commit in &step.incoming {
            if !is_within(&head.known, commit)? {
                found.all.push(source(commit, is_last));
                brings_work = true;
            }
        }
        if is_within(&head.known, step.onto)? {
            break;
        }
        is_last &= !brings_work;
        found.all.extend(is_merge.then(|| source(step.onto, is_last)));
        (next, result) = (Step::to_commit(repo, step.onto)?, Files::of_commit(repo, step.onto)?);
    }
    Ok(found)
}
