//! Earlier results, as the gate asks for them. Nothing is read until it does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::task::TaskFile;
use accord_gate::{
    CitedBy, ClaimedBy, Document, LandedScope, NotRun, ReadError, RequiredTest, TestInputs,
    TestRun, TestRuns,
};
use accord_git::{Files, Oid, Repo};
use accord_parallel::lock;

use super::landings::{self, Head, Source, Sources};
use super::receipt::{self, Fit, Receipt};
use super::store;
use crate::{Error, Result};

/// A receipt's place in the list, and the commit that it is held against; `None` for the head.
type Pair = (usize, Option<Oid>);

pub(crate) struct Receipts<'a> {
    repo: &'a Repo,
    inputs: TestInputs<'a>,
    head: Head,
    /// The work tree is written as a tree when first needed, so that git's filters apply to it.
    content: OnceLock<Files<'a>>,
    stored: OnceLock<Vec<(PathBuf, OnceLock<Option<Receipt>>)>>,
    sources: OnceLock<Sources>,
    fits: Mutex<HashMap<Pair, Fit>>,
    /// Held for each search, so that no two threads have git write the same tree.
    turn: Mutex<()>,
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
        head: Head,
        content: Option<Files<'a>>,
    ) -> Self {
        Self {
            repo,
            inputs,
            head,
            content: content.map(OnceLock::from).unwrap_or_default(),
            stored: OnceLock::new(),
            sources: OnceLock::new(),
            fits: Mutex::default(),
            turn: Mutex::default(),
        }
    }

    fn content(&self) -> Result<&Files<'a>> {
        get_or_try(&self.content, || {
            Files::of_loose_tree(self.repo, self.repo.write_work_tree()?).ok_or_else(|| {
                Error::cannot("git did not keep the work tree's files", "run `git fsck`")
            })
        })
    }

    /// Each receipt that `is_wanted` by its file, with its place in the list, the newest first.
    fn stored(&self, is_wanted: fn(&Path) -> bool) -> impl Iterator<Item = (usize, &Receipt)> {
        let stored = self.stored.get_or_init(|| {
            receipt::files(self.repo).into_iter().map(|file| (file, OnceLock::new())).collect()
        });
        let wanted = stored.iter().enumerate().filter(move |(_, (file, _))| is_wanted(file));
        wanted.filter_map(|(place, (file, it))| {
            Some((place, it.get_or_init(|| store::read(file)).as_ref()?))
        })
    }

    fn sources(&self) -> Result<&Sources> {
        get_or_try(&self.sources, || {
            landings::sources(self.repo, &self.inputs, &self.head, self.content()?)
        })
    }

    /// How a receipt fits the content of `commit`, or of the head.
    fn fit(&self, (place, receipt): (usize, &Receipt), commit: Option<Oid>) -> Result<Fit> {
        if let Some(known) = lock(&self.fits).get(&(place, commit)) {
            return Ok(known.clone());
        }
        let fit = match commit {
            Some(commit) => {
                receipt.fit(self.repo, &self.inputs, &Files::of_commit(self.repo, commit)?)
            }
            None => receipt.fit(self.repo, &self.inputs, self.content()?),
        };
        lock(&self.fits).insert((place, commit), fit.clone());
        Ok(fit)
    }

    /// The newest result among `receipts` for the content of `source`, or of the head.
    fn at<'s>(
        &self,
        receipts: impl Iterator<Item = (usize, &'s Receipt)>,
        source: Option<&Source>,
        need: &RequiredTest,
    ) -> Result<Result<TestRun, NotRun>> {
        let mut stale: Option<RepoPath> = None;
        for (place, receipt) in receipts {
            let Some(trial) = receipt.trial(self.inputs.policy, need) else { continue };
            match self.fit((place, receipt), source.map(|source| source.commit))? {
                Fit::Holds(mut others) => {
                    others.extend(source.into_iter().flat_map(|it| it.edited_since.clone()));
                    match self.inputs.first_for(&need.target, &others)? {
                        Some(named) => stale = stale.or_else(|| Some(named.clone())),
                        None => return Ok(Ok(trial.clone())),
                    }
                }
                Fit::Differs(path) => stale = stale.or(Some(path)),
                Fit::Gone => {}
            }
        }
        Ok(Err(stale.map_or(NotRun::Never, NotRun::Stale)))
    }

    fn find(&self, need: &RequiredTest) -> Result<Result<TestRun, NotRun>> {
        let _turn = lock(&self.turn);
        let at_head = match self.at(self.stored(|_| true), None, need)? {
            Err(NotRun::Stale(path)) => path,
            settled => return Ok(settled),
        };
        let has_it =
            |(_, receipt): &(usize, &Receipt)| receipt.trial(self.inputs.policy, need).is_some();
        let own = Vec::from_iter(self.stored(|_| true).filter(has_it));
        let sources = self.sources()?;
        let mut differing = None;
        let is_own = matches!(need.claim, ClaimedBy::Open | ClaimedBy::New);
        for source in sources.all.iter().take_while(|source| is_own || !source.has_siblings) {
            let found = self.at(own.iter().copied(), Some(source), need)?;
            // Work that landed later may cite the same check, and has to run it for itself.
            let counts =
                || Ok::<_, Error>(source.is_last || self.claims(source.commit, &need.owner)?);
            match found {
                Ok(trial) if counts()? => return Ok(Ok(trial)),
                Err(NotRun::Stale(path)) if differing.is_none() && counts()? => {
                    differing = Some(path)
                }
                _ => {}
            }
        }
        Ok(Err(NotRun::Stale(sources.smuggled.clone().or(differing).unwrap_or(at_head))))
    }

    /// Whether landed evidence has failed on the head, or on work that it merges.
    fn has_broken_what_landed(&self) -> Result<bool> {
        let _turn = lock(&self.turn);
        for receipt in self.stored(receipt::breaks_landed) {
            let merged = self.sources()?.all.iter().filter(|source| source.is_last);
            for commit in [None].into_iter().chain(merged.map(|source| Some(source.commit))) {
                if let Fit::Holds(_) = self.fit(receipt, commit)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether `owner` was already said to be done at `commit`.
    fn claims(&self, commit: Oid, owner: &CitedBy) -> Result<bool> {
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
    fn trial(&self, need: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError> {
        self.find(need).map_err(|error| ReadError::new(error.message))
    }

    fn reach(&self) -> Result<LandedScope, ReadError> {
        let is_broken =
            self.has_broken_what_landed().map_err(|error| ReadError::new(error.message))?;
        Ok(if is_broken { LandedScope::Failing } else { LandedScope::Touched })
    }
}
