//! Earlier results, as the gate asks for them. Nothing is read until it does.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::task::TaskFile;
use accord_gate::parallel::lock;
use accord_gate::{Document, Need, Owner, ReadError, Target, Trial, Trials, Untried};
use accord_git::{Files, Oid, Repo};

use super::content::Binding;
use super::landings::{self, Head, Sources};
use super::receipt::{self, Fit, Receipt};
use super::store;
use crate::{Error, Result};

/// A receipt's place in the list, and the commit that it is held against; `None` for the head.
type Pair = (usize, Option<Oid>);

pub(crate) struct Receipts<'a> {
    repo: &'a Repo,
    binding: Binding<'a>,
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
        binding: Binding<'a>,
        head: Head,
        content: Option<Files<'a>>,
    ) -> Self {
        Self {
            repo,
            binding,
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

    /// The newest result for the content of `commit`, or of the head.
    fn at(&self, commit: Option<Oid>, target: &Target) -> Result<Result<Trial, Untried>> {
        let stored = self.stored.get_or_init(|| {
            receipt::files(self.repo).into_iter().map(|file| (file, OnceLock::new())).collect()
        });
        let mut stale = None;
        for (place, (file, receipt)) in stored.iter().enumerate() {
            let Some(receipt) = receipt.get_or_init(|| store::read(file)) else { continue };
            let Some(trial) = receipt.trial(self.binding.policy, target) else { continue };
            let content = match commit {
                Some(commit) => Files::of_commit(self.repo, commit)?,
                None => self.content()?.clone(),
            };
            let mut fits = lock(&self.fits);
            let compare = || receipt.fit(self.repo, self.binding, &content);
            match &*fits.entry((place, commit)).or_insert_with(compare) {
                Fit::Holds => return Ok(Ok(trial.clone())),
                Fit::Differs(path) => stale = stale.or_else(|| Some(path.clone())),
                Fit::Gone => {}
            }
        }
        Ok(Err(stale.map_or(Untried::Never, Untried::Stale)))
    }

    fn find(&self, target: &Target, owner: Option<&Owner>) -> Result<Result<Trial, Untried>> {
        let _turn = lock(&self.turn);
        let at_head = match self.at(None, target)? {
            Err(Untried::Stale(path)) => path,
            settled => return Ok(settled),
        };
        let sources = get_or_try(&self.sources, || {
            landings::sources(self.repo, self.binding, &self.head, self.content()?)
        })?;
        let mut differing = None;
        for source in &sources.all {
            // Work that landed later may cite the same check, and has to run it for itself.
            if !source.is_last && !owner.map_or(Ok(false), |it| self.claims(source.commit, it))? {
                continue;
            }
            match self.at(Some(source.commit), target)? {
                Ok(trial) => return Ok(Ok(trial)),
                Err(Untried::Stale(path)) => differing = differing.or(Some(path)),
                Err(Untried::Never) => {}
            }
        }
        Ok(Err(Untried::Stale(sources.smuggled.clone().or(differing).unwrap_or(at_head))))
    }

    /// Whether `owner` was already said to be done at `commit`.
    fn claims(&self, commit: Oid, owner: &Owner) -> Result<bool> {
        let files = Files::of_commit(self.repo, commit)?;
        Ok(match owner {
            Owner::Criterion { spec, id, .. } => Document::<Spec>::read(&files, spec)?
                .and_then(|spec| spec.parsed.criterion(*id)?.status)
                .is_some_and(|status| status == CriterionStatus::Implemented),
            Owner::Wish { task, id } => {
                let Ok(task) = task.parse() else { return Ok(false) };
                let Some(task) = self.binding.layout.find_task(&files, &task)? else {
                    return Ok(false);
                };
                Document::<Expectations>::read(&files, &task.file(TaskFile::Expectations))?
                    .and_then(|file| Some(file.parsed.wish(id)?.status))
                    .is_some_and(|status| status == WishStatus::Met)
            }
        })
    }
}

impl Trials for Receipts<'_> {
    fn trial(&self, target: &Target) -> Result<Result<Trial, Untried>, ReadError> {
        self.find(target, None).map_err(|error| ReadError(error.message))
    }

    fn trial_for(&self, need: &Need) -> Result<Result<Trial, Untried>, ReadError> {
        self.find(&need.target, Some(&need.owner)).map_err(|error| ReadError(error.message))
    }
}
