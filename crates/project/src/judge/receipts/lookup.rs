//! Answers the gate's questions about test results from receipts. Nothing is read until it asks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{Digest, RepoPath};
use accord_gate::{
    CitedBy, ClaimedBy, Document, LandedScope, NotRun, ReadError, RequiredTest, TestInputs,
    TestRun, TestRuns, TestStrength,
};
use accord_git::{Files, Oid, Repo};
use accord_parallel::lock;

use super::merges::{self, Ancestry, MergedCommit, MergedCommits};
use super::receipt::{self, Receipt, Validity};
use super::store;
use crate::{Error, Result};

/// A receipt's index in the list, and the commit that it is compared with; `None` for the head.
type ValidityKey = (usize, Option<Oid>);

/// Which results of a test will do.
type IsWanted<'a> = &'a dyn Fn(&TestRun) -> bool;

/// The stored receipts, as they apply to one head.
pub(crate) struct Receipts<'a> {
    repo: &'a Repo,
    inputs: TestInputs<'a>,
    head: Ancestry,
    /// The work tree is written as a tree when first needed, so that git's filters apply to it.
    content: OnceLock<Files<'a>>,
    stored: OnceLock<Vec<(PathBuf, OnceLock<Option<Receipt>>)>>,
    merged: OnceLock<MergedCommits>,
    validities: Mutex<HashMap<ValidityKey, Validity>>,
    /// Held for each search, so that no two threads have git write the same tree.
    search_lock: Mutex<()>,
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl<'a> Receipts<'a> {
    /// `content` is `None` for the work tree.
    pub(crate) fn new(
        repo: &'a Repo,
        inputs: TestInputs<'a>,
        head: Ancestry,
        content: Option<Files<'a>>,
    ) -> Self {
        Self {
            repo,
            inputs,
            head,
            content: content.map(OnceLock::from).unwrap_or_default(),
            stored: OnceLock::new(),
            merged: OnceLock::new(),
            validities: Mutex::default(),
            search_lock: Mutex::default(),
        }
    }

    fn content(&self) -> Result<&Files<'a>> {
        get_or_try(&self.content, || {
            Files::of_loose_tree(self.repo, self.repo.write_work_tree()?).ok_or_else(|| {
                Error::failed("git did not keep the work tree's files", "run `git fsck`")
            })
        })
    }

    /// Each receipt's file, the newest first, and its content once that is read.
    fn files(&self) -> &[(PathBuf, OnceLock<Option<Receipt>>)] {
        self.stored.get_or_init(|| {
            receipt::files(self.repo).into_iter().map(|file| (file, OnceLock::new())).collect()
        })
    }

    /// Each receipt whose file `is_wanted`, with its index in the list, the newest first.
    fn stored(&self, is_wanted: fn(&Path) -> bool) -> impl Iterator<Item = (usize, &Receipt)> {
        let wanted = self.files().iter().enumerate().filter(move |(_, (file, _))| is_wanted(file));
        wanted.filter_map(|(index, (file, it))| {
            Some((index, it.get_or_init(|| store::read(file).map(Receipt::migrated)).as_ref()?))
        })
    }

    fn merged(&self) -> Result<&MergedCommits> {
        get_or_try(&self.merged, || {
            merges::merged_commits(self.repo, &self.inputs, &self.head, self.content()?)
        })
    }

    /// Whether a receipt is valid for the content of `commit`, or of the head.
    fn validity(
        &self,
        (index, receipt): (usize, &Receipt),
        commit: Option<Oid>,
    ) -> Result<Validity> {
        if let Some(known) = lock(&self.validities).get(&(index, commit)) {
            return Ok(known.clone());
        }
        let validity = match commit {
            Some(commit) => {
                receipt.validity(self.repo, &self.inputs, &Files::of_commit(self.repo, commit)?)
            }
            None => receipt.validity(self.repo, &self.inputs, self.content()?),
        };
        lock(&self.validities).insert((index, commit), validity.clone());
        Ok(validity)
    }

    /// The newest result among `receipts` for the content of `source`, or of the head.
    fn newest_result<'s>(
        &self,
        receipts: impl Iterator<Item = (usize, &'s Receipt)>,
        source: Option<&MergedCommit>,
        required: &RequiredTest,
        is_wanted: IsWanted<'_>,
    ) -> Result<Result<TestRun, NotRun>> {
        let mut stale: Option<RepoPath> = None;
        for (index, receipt) in receipts {
            let result = receipt.result_of(self.inputs.policy, required);
            let Some(test_run) = result.filter(|it| is_wanted(it)) else { continue };
            match self.validity((index, receipt), source.map(|source| source.commit))? {
                Validity::Valid(mut others) => {
                    others.extend(source.into_iter().flat_map(|it| it.edited_since.clone()));
                    match self.inputs.first_dependency(&required.target, &others)? {
                        Some(named) => stale = stale.or_else(|| Some(named.clone())),
                        None => {
                            log::debug!(
                                "{}: using the receipt {}",
                                required.target,
                                self.files()[index].0.display()
                            );
                            return Ok(Ok(test_run.clone()));
                        }
                    }
                }
                Validity::Stale(path) => stale = stale.or(Some(path)),
                Validity::Pruned => {}
            }
        }
        Ok(Err(stale.map_or(NotRun::Never, NotRun::Stale)))
    }

    /// The result for `required`: from a receipt for the head, or else for a commit that it merges.
    fn find(
        &self,
        required: &RequiredTest,
        is_wanted: IsWanted<'_>,
    ) -> Result<Result<TestRun, NotRun>> {
        let _lock = lock(&self.search_lock);
        let at_head = match self.newest_result(self.stored(|_| true), None, required, is_wanted)? {
            Err(NotRun::Stale(path)) => path,
            settled => return Ok(settled),
        };
        let has_it = |(_, receipt): &(usize, &Receipt)| {
            receipt.result_of(self.inputs.policy, required).is_some()
        };
        let own = Vec::from_iter(self.stored(|_| true).filter(has_it));
        let merged = self.merged()?;
        let mut differing = None;
        let is_own = matches!(required.claimed_by, ClaimedBy::Open | ClaimedBy::New);
        for source in merged.all.iter().take_while(|source| is_own || !source.has_siblings) {
            let found =
                self.newest_result(own.iter().copied(), Some(source), required, is_wanted)?;
            // Work that landed later may cite the same check, and has to run it for itself.
            let counts = || {
                Ok::<_, Error>(
                    source.is_last || self.was_done_at(source.commit, &required.cited_by)?,
                )
            };
            match found {
                Ok(test_run) if counts()? => return Ok(Ok(test_run)),
                Err(NotRun::Stale(path)) if differing.is_none() && counts()? => {
                    differing = Some(path)
                }
                _ => {}
            }
        }
        Ok(Err(NotRun::Stale(merged.edited_in_merge.clone().or(differing).unwrap_or(at_head))))
    }

    /// Whether landed evidence has failed on the head, or on work that it merges.
    fn has_broken_what_landed(&self) -> Result<bool> {
        let _lock = lock(&self.search_lock);
        for receipt in self.stored(receipt::breaks_landed) {
            let merged = self.merged()?.all.iter().filter(|source| source.is_last);
            for commit in [None].into_iter().chain(merged.map(|source| Some(source.commit))) {
                if let Validity::Valid(_) = self.validity(receipt, commit)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether `owner` was already said to be done at `commit`.
    fn was_done_at(&self, commit: Oid, owner: &CitedBy) -> Result<bool> {
        let files = Files::of_commit(self.repo, commit)?;
        Ok(match owner {
            CitedBy::Criterion { spec, id, .. } => Document::<Spec>::read(&files, spec)?
                .and_then(|spec| spec.parsed.criterion(*id)?.status)
                .is_some_and(|status| status == CriterionStatus::Implemented),
            CitedBy::Wish { task, id } => {
                let Ok(task) = task.parse() else { return Ok(false) };
                let Some(task) = self.inputs.layout.find_task(&files, &task)? else {
                    return Ok(false);
                };
                Document::<Expectations>::read(&files, &task.file(TaskFile::Expectations))?
                    .and_then(|file| Some(file.parsed.wish(id)?.status))
                    .is_some_and(|status| status == WishStatus::Met)
            }
        })
    }
}

impl TestRuns for Receipts<'_> {
    fn result_of(&self, required: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError> {
        let found = self.find(required, &|_| true)?;
        match &found {
            Ok(_) => {}
            Err(NotRun::Never) => {
                log::debug!("{}: no receipt has run it under these settings", required.target)
            }
            Err(NotRun::Stale(path)) => {
                log::debug!("{}: no receipt counts, since {path} has changed", required.target)
            }
        }
        Ok(found)
    }

    /// A later run of the same test, for other work, does not hide what was found for this criterion.
    fn strength_of(
        &self,
        required: &RequiredTest,
        criterion: &Digest,
    ) -> Result<Option<TestStrength>, ReadError> {
        let is_for_it =
            |run: &TestRun| run.strength.as_ref().is_some_and(|it| it.is_for(criterion));
        Ok(self.find(required, &is_for_it)?.ok().and_then(|run| run.strength).map(|it| *it))
    }

    fn landed_scope(&self) -> Result<LandedScope, ReadError> {
        let is_broken = self.has_broken_what_landed()?;
        Ok(if is_broken { LandedScope::Failing } else { LandedScope::Touched })
    }
}
