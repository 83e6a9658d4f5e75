//! Which commits a change undoes, told from content alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use accord_formats::RepoPath;
use accord_formats::source::MAX_SOURCE_BYTES;
use accord_gate::Content;
use git2::{MergeFileInput, ObjectType, Oid};

use crate::disk::read_file;
use crate::objects::{Entry, Mode};
use crate::{CommitInfo, Files, Repo, Result};

/// How far back along a branch a reverted commit is looked for.
const MAX_COMMITS: usize = 1000;
/// How many commits are undone on trial, over all the combinations that are tried.
const MAX_TRIALS: usize = 2000;

/// The files that differ from the base, as some reverts leave them.
type State = BTreeMap<RepoPath, Option<Entry>>;

/// A commit, and each file that it changed as it was before and after.
struct Step {
    commit: Oid,
    files: BTreeMap<RepoPath, [Option<Entry>; 2]>,
}

struct Search<'a, 'r> {
    repo: &'r Repo,
    base: &'a Files<'r>,
    head: &'a Files<'r>,
    changed: &'a [RepoPath],
    /// Newest first.
    steps: Vec<Rc<Step>>,
    /// The index of the last step that touches each file.
    oldest: HashMap<RepoPath, usize>,
    /// What trial merges gave. Nothing is written to the repository.
    merged: HashMap<Oid, Vec<u8>>,
    trials: usize,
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
        let mut search = Search {
            repo: self,
            base,
            head,
            changed,
            steps: Vec::new(),
            oldest: HashMap::new(),
            merged: HashMap::new(),
            trials: 0,
        };
        let is_changed = |path: &RepoPath| changed.binary_search(path).is_ok();
        let mut passed = Vec::new();
        let mut rolled_back = Some(State::new());
        for commit in self.first_parents(branch).take(MAX_COMMITS) {
            let Some(step) = self.step(&commit)? else { break };
            // The newest commits may undo each other's files, which the change then does not show.
            passed.push(commit.id);
            if let Some(state) = rolled_back.take().filter(|_| passed.len() <= 50) {
                rolled_back = search.undo(&step, &state)?;
                if rolled_back.as_ref().map_or(Ok(false), |state| search.is_head(state))? {
                    return Ok(Some(passed));
                }
            }
            let mut is_candidate = !step.files.is_empty();
            for (path, [before, _]) in &step.files {
                is_candidate =
                    is_candidate && (is_changed(path) || *before == self.entry(base.tree, path)?);
            }
            if is_candidate && step.files.keys().any(is_changed) {
                if changed.iter().all(|path| step.files.contains_key(path))
                    && let Some(state) = search.undo(&step, &State::new())?
                    && search.is_head(&state)?
                {
                    return Ok(Some(vec![commit.id]));
                }
                search.oldest.extend(step.files.keys().map(|p| (p.clone(), search.steps.len())));
                search.steps.push(Rc::new(step));
            }
        }
        for length in 2..=search.steps.len() {
            if let Some(run) = search.run(0, length, &State::new())? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// `None` for a first commit, and where a shallow clone ends.
    fn step(&self, commit: &CommitInfo) -> Result<Option<Step>> {
        let Some(parent) = commit.parents.first().filter(|id| self.has_commit(**id)) else {
            return Ok(None);
        };
        let old = Files::of_commit(self, *parent)?;
        let new = Files::of_commit(self, commit.id)?;
        let mut files = BTreeMap::new();
        for path in new.changed_from(&old)? {
            let versions = [self.file_entry(&old, &path)?, self.file_entry(&new, &path)?];
            files.insert(path, versions);
        }
        Ok(Some(Step { commit: commit.id, files }))
    }

    fn file_entry(&self, files: &Files<'_>, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.entry(files.tree, path)?.filter(|entry| entry.mode != Mode::Folder))
    }
}

impl Search<'_, '_> {
    /// At most `length` of the steps from `first` on, which lead from `state` to the head.
    fn run(&mut self, first: usize, length: usize, state: &State) -> Result<Option<Vec<Oid>>> {
        if self.trials >= MAX_TRIALS {
            return Ok(None);
        }
        // Past the last step that touches a file, nothing can mend it.
        let mut end = None;
        for path in self.differing(state)? {
            let limit = self.oldest.get(&path).map_or(0, |last| last + 1);
            end = Some(end.map_or(limit, |end: usize| end.min(limit)));
        }
        let Some(end) = end else { return Ok(Some(Vec::new())) };
        for index in (first..end).take_while(|_| length > 0) {
            self.trials += 1;
            let step = Rc::clone(&self.steps[index]);
            if let Some(next) = self.undo(&step, state)?
                && let Some(rest) = self.run(index + 1, length - 1, &next)?
            {
                return Ok(Some([vec![step.commit], rest].concat()));
            }
            if self.trials >= MAX_TRIALS {
                break;
            }
        }
        Ok(None)
    }

    fn at(&self, state: &State, path: &RepoPath) -> Result<Option<Entry>> {
        state.get(path).map_or_else(|| self.repo.file_entry(self.base, path), |entry| Ok(*entry))
    }

    /// `None` if the revert would end in a conflict.
    fn undo(&mut self, step: &Step, state: &State) -> Result<Option<State>> {
        let mut next = state.clone();
        for (path, [before, after]) in &step.files {
            let now = self.at(state, path)?;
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
        let (id, [ancestor, ours, theirs]) = (self.id_of(result.content())?, versions);
        self.merged.insert(id, result.content().to_vec());
        Ok(Some(Entry {
            id,
            mode: if ours.mode == ancestor.mode { theirs.mode } else { ours.mode },
        }))
    }

    fn id_of(&self, bytes: &[u8]) -> Result<Oid> {
        Ok(Oid::hash_object_ext(ObjectType::Blob, bytes, self.repo.format)?)
    }

    fn is_head(&self, state: &State) -> Result<bool> {
        Ok(self.changed.iter().all(|path| state.contains_key(path))
            && self.differing(state)?.is_empty())
    }

    /// The files that `state` has otherwise than the head.
    fn differing(&self, state: &State) -> Result<Vec<RepoPath>> {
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
            (None, _) => return Ok(self.repo.file_entry(self.head, path)? == entry),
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
