//! Finding the commits that a change reverts, from its content alone. A commit message could claim
//! anything.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use accord_formats::RepoPath;
use accord_gate::Content;
use accord_source::MAX_SOURCE_BYTES;
use git2::{MergeFileInput, ObjectType, Oid};

use crate::disk::read_file;
use crate::repo::{Entry, Mode};
use crate::{CommitInfo, Files, Repo, Result};

/// How far back along a branch a reverted commit is looked for.
const MAX_COMMITS: usize = 1000;
/// How many commits are undone on trial, over all the combinations that are tried.
const MAX_ATTEMPTS: usize = 2000;

/// The files that differ from the base after some commits are reverted. `None` is a deleted file.
type Reverted = BTreeMap<RepoPath, Option<Entry>>;

/// A commit, and each file that it changed as it was before and after.
struct CommitDiff {
    commit: Oid,
    files: BTreeMap<RepoPath, [Option<Entry>; 2]>,
}

/// A search for the commits whose reverts turn `base` into `head`.
struct RevertSearch<'a, 'r> {
    repo: &'r Repo,
    base: &'a Files<'r>,
    head: &'a Files<'r>,
    changed: &'a [RepoPath],
    /// The commits that could be among the reverted ones, newest first.
    candidates: Vec<Rc<CommitDiff>>,
    /// For each file, the index of the oldest candidate that touches it.
    oldest: HashMap<RepoPath, usize>,
    /// What trial merges gave. Nothing is written to the repository.
    merged: HashMap<Oid, Vec<u8>>,
    attempts: usize,
}

impl Repo {
    /// `tip` and its first parents, newest first, as far as they are here.
    pub fn first_parents(&self, tip: Oid) -> impl Iterator<Item = CommitInfo> {
        let parent = |commit: &CommitInfo| self.commit(*commit.parents.first()?).ok();
        std::iter::successors(self.commit(tip).ok(), parent)
    }

    /// The commits among the first parents of `branch` whose reverts turn `base` into `head`,
    /// newest first. `changed` is where the two differ, in order; other files are not compared.
    pub fn reverted<'r>(
        &'r self,
        branch: Oid,
        base: &Files<'r>,
        head: &Files<'r>,
        changed: &[RepoPath],
    ) -> Result<Option<Vec<Oid>>> {
        let mut search = RevertSearch {
            repo: self,
            base,
            head,
            changed,
            candidates: Vec::new(),
            oldest: HashMap::new(),
            merged: HashMap::new(),
            attempts: 0,
        };
        let is_changed = |path: &RepoPath| changed.binary_search(path).is_ok();
        let mut passed = Vec::new();
        let mut rolled_back = Some(Reverted::new());
        for commit in self.first_parents(branch).take(MAX_COMMITS) {
            let Some(diff) = self.commit_diff(&commit)? else { break };
            // The newest commits may undo each other's files, which the change then does not show.
            passed.push(commit.id);
            if let Some(state) = rolled_back.take().filter(|_| passed.len() <= 50) {
                rolled_back = search.undo(&diff, &state)?;
                if rolled_back.as_ref().map_or(Ok(false), |state| search.is_head(state))? {
                    return Ok(Some(passed));
                }
            }
            let mut is_candidate = !diff.files.is_empty();
            for (path, [before, _]) in &diff.files {
                is_candidate =
                    is_candidate && (is_changed(path) || *before == self.entry(base.tree, path)?);
            }
            if is_candidate && diff.files.keys().any(is_changed) {
                if changed.iter().all(|path| diff.files.contains_key(path))
                    && let Some(state) = search.undo(&diff, &Reverted::new())?
                    && search.is_head(&state)?
                {
                    return Ok(Some(vec![commit.id]));
                }
                search
                    .oldest
                    .extend(diff.files.keys().map(|p| (p.clone(), search.candidates.len())));
                search.candidates.push(Rc::new(diff));
            }
        }
        for length in 2..=search.candidates.len() {
            if let Some(sequence) = search.find_sequence(0, length, &Reverted::new())? {
                return Ok(Some(sequence));
            }
        }
        Ok(None)
    }

    /// What `commit` changed. `None` for a first commit, and where a shallow clone ends.
    fn commit_diff(&self, commit: &CommitInfo) -> Result<Option<CommitDiff>> {
        let Some(parent) = commit.parents.first().filter(|id| self.has_commit(**id)) else {
            return Ok(None);
        };
        let old = Files::of_commit(self, *parent)?;
        let new = Files::of_commit(self, commit.id)?;
        let mut files = BTreeMap::new();
        for path in new.changed_from(&old)? {
            let versions = [old.file_entry(&path)?, new.file_entry(&path)?];
            files.insert(path, versions);
        }
        Ok(Some(CommitDiff { commit: commit.id, files }))
    }
}

impl RevertSearch<'_, '_> {
    /// At most `length` of the candidates from `first` on, whose reverts lead from `state` to the
    /// head.
    fn find_sequence(
        &mut self,
        first: usize,
        length: usize,
        state: &Reverted,
    ) -> Result<Option<Vec<Oid>>> {
        if self.attempts >= MAX_ATTEMPTS {
            return Ok(None);
        }
        // No candidate past the oldest one that touches a file can change that file.
        let mut end = None;
        for path in self.differing(state)? {
            let limit = self.oldest.get(&path).map_or(0, |last| last + 1);
            end = Some(end.map_or(limit, |end: usize| end.min(limit)));
        }
        let Some(end) = end else { return Ok(Some(Vec::new())) };
        for index in (first..end).take_while(|_| length > 0) {
            self.attempts += 1;
            let diff = Rc::clone(&self.candidates[index]);
            if let Some(next) = self.undo(&diff, state)?
                && let Some(rest) = self.find_sequence(index + 1, length - 1, &next)?
            {
                return Ok(Some([vec![diff.commit], rest].concat()));
            }
            if self.attempts >= MAX_ATTEMPTS {
                break;
            }
        }
        Ok(None)
    }

    fn entry_at(&self, state: &Reverted, path: &RepoPath) -> Result<Option<Entry>> {
        state.get(path).map_or_else(|| self.base.file_entry(path), |entry| Ok(*entry))
    }

    /// `state` with one more commit reverted. `None` if that would end in a conflict.
    fn undo(&mut self, diff: &CommitDiff, state: &Reverted) -> Result<Option<Reverted>> {
        let mut next = state.clone();
        for (path, [before, after]) in &diff.files {
            let now = self.entry_at(state, path)?;
            let undone = match (now, *before, *after) {
                _ if now == *after || now == *before => *before,
                (Some(now), Some(before), Some(after)) => match self.merge([after, now, before])? {
                    None => return Ok(None),
                    merged => merged,
                },
                _ => return Ok(None),
            };
            next.insert(path.clone(), undone);
        }
        Ok(Some(next))
    }

    /// The three-way merge of an ancestor and two of its versions.
    fn merge(&mut self, versions: [Entry; 3]) -> Result<Option<Entry>> {
        let mut contents = Vec::new();
        for Entry { mode, id } in versions {
            match self.merged.get(&id) {
                Some(bytes) => contents.push(bytes.clone()),
                None if mode == Mode::Link => return Ok(None),
                None => match self.repo.blob(id, MAX_SOURCE_BYTES)? {
                    Content::Bytes(bytes) if !bytes.contains(&0) => contents.push(bytes),
                    _ => return Ok(None),
                },
            }
        }
        let [ancestor, ours, theirs] = [0, 1, 2].map(|index| {
            let mut input = MergeFileInput::new();
            input.content(&contents[index]);
            input
        });
        let result = git2::merge_file(&ancestor, &ours, &theirs, None)?;
        if !result.is_automergeable() {
            return Ok(None);
        }
        let id = self.id_of(result.content())?;
        let [ancestor, ours, theirs] = versions;
        self.merged.insert(id, result.content().to_vec());
        Ok(Some(Entry {
            id,
            mode: if ours.mode == ancestor.mode { theirs.mode } else { ours.mode },
        }))
    }

    fn id_of(&self, bytes: &[u8]) -> Result<Oid> {
        Ok(Oid::hash_object_ext(ObjectType::Blob, bytes, self.repo.format)?)
    }

    fn is_head(&self, state: &Reverted) -> Result<bool> {
        Ok(self.changed.iter().all(|path| state.contains_key(path))
            && self.differing(state)?.is_empty())
    }

    /// The files in which `state` differs from the head.
    fn differing(&self, state: &Reverted) -> Result<Vec<RepoPath>> {
        let mut differing = Vec::new();
        for path in self.changed.iter().chain(state.keys()).collect::<BTreeSet<_>>() {
            let is_same = match state.get(path) {
                Some(entry) => self.is_in_head(path, *entry)?,
                None => false,
            };
            differing.extend((!is_same).then(|| path.clone()));
        }
        Ok(differing)
    }

    fn is_in_head(&self, path: &RepoPath, entry: Option<Entry>) -> Result<bool> {
        let top = match (self.head.on_disk.get(path), self.repo.work_tree()) {
            (Some(true), Some(top)) => top,
            (Some(_), _) => return Ok(entry.is_none()),
            (None, _) => return Ok(self.head.file_entry(path)? == entry),
        };
        Ok(match (read_file(top, path, MAX_SOURCE_BYTES)?, entry) {
            (Some(Content::Bytes(bytes)), Some(Entry { id, .. })) => {
                // A checkout may have given the file other line ends.
                let lines = bytes.split(|byte| *byte == b'\n');
                let plain: Vec<_> = lines.map(|l| l.strip_suffix(b"\r").unwrap_or(l)).collect();
                self.id_of(&bytes)? == id || self.id_of(&plain.join(&b'\n'))? == id
            }
            _ => false,
        })
    }
}
