//! Caches the indexes of specs, PRDs and wishes by tree ID, so that the gate's work grows with the
//! change and not with the repository.
//!
//! The cache only saves time. One that is missing, damaged, stale or unwritable is rebuilt.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_gate::{
    Content, Layout, PrdSummary, ReadError, Snapshot, SpecSummary, Summary, TaskRef, WishSummary,
    read_summary,
};
use accord_git::{Files, Repo, write_cache};
use accord_parallel::{self as parallel, lock};

use crate::workspace::policy::read_config;

/// Raise the number with any change to what a summary says of a document.
const FORMAT: &str = concat!("accord spec index 3 ", env!("CARGO_PKG_VERSION"));
/// The letter of the field that opens a document's record.
const BLOB: char = 'b';

type SpecIndex = Result<Vec<SpecSummary>, ReadError>;

/// The head of one request, with its indexes and listings cached. It serves a single layout.
pub(crate) struct CachedFiles<'r> {
    repo: &'r Repo,
    pub(crate) files: Files<'r>,
    /// The result of [`spec_index`], if it was made ahead of time and is not used yet.
    prefetched: Mutex<Option<SpecIndex>>,
    tasks: OnceLock<Arc<[TaskRef]>>,
    lists: Mutex<HashMap<RepoPath, Arc<[RepoPath]>>>,
}

impl<'r> CachedFiles<'r> {
    pub(crate) fn new(repo: &'r Repo, files: Files<'r>, index: Option<SpecIndex>) -> Self {
        Self {
            repo,
            files,
            prefetched: Mutex::new(index),
            tasks: OnceLock::new(),
            lists: Mutex::default(),
        }
    }

    /// `index`, updated with the documents that are edited on disk.
    fn with_edits<T: Summary>(
        &self,
        mut index: Vec<T>,
        layout: &Layout,
    ) -> Result<Vec<T>, ReadError> {
        let edited: Vec<&RepoPath> =
            self.files.split().1.filter(|path| T::summarizes(&layout.kind_of(path))).collect();
        if !edited.is_empty() {
            index.retain(|summary| edited.binary_search(&summary.path()).is_err());
            index.extend(
                parallel::each(&edited, |path| read_summary::<T>(&self.files, path))?.flatten(),
            );
            index.sort_by(|a, b| a.path().cmp(b.path()));
        }
        Ok(index)
    }
}

impl Snapshot for CachedFiles<'_> {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        self.files.read(path, limit)
    }

    fn has(&self, path: &RepoPath) -> Result<bool, ReadError> {
        self.files.has(path)
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        self.files.is_ignored(path)
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        self.files.list(folder)
    }

    fn tasks(&self, layout: &Layout) -> Result<Arc<[TaskRef]>, ReadError> {
        if let Some(known) = self.tasks.get() {
            return Ok(Arc::clone(known));
        }
        let tasks = self.files.tasks(layout)?;
        Ok(Arc::clone(self.tasks.get_or_init(|| tasks)))
    }

    fn spec_index(&self, layout: &Layout) -> SpecIndex {
        let prefetched = lock(&self.prefetched).take();
        self.with_edits(
            prefetched.unwrap_or_else(|| spec_index(self.repo, &self.files, layout))?,
            layout,
        )
    }

    fn prd_index(&self, layout: &Layout) -> Result<Vec<PrdSummary>, ReadError> {
        self.with_edits(load_index(self.repo, &self.files, layout, "cache/prds")?, layout)
    }

    fn wish_index(&self, layout: &Layout) -> Result<Vec<WishSummary>, ReadError> {
        self.with_edits(load_index(self.repo, &self.files, layout, "cache/wishes")?, layout)
    }

    fn shared_list(&self, folder: &RepoPath) -> Result<Arc<[RepoPath]>, ReadError> {
        let mut lists = lock(&self.lists);
        if let Some(known) = lists.get(folder) {
            return Ok(Arc::clone(known));
        }
        let listed = self.files.shared_list(folder)?;
        lists.insert(folder.clone(), Arc::clone(&listed));
        Ok(listed)
    }
}

/// The index of the specs that `files` has in git, without edits on disk.
pub(crate) fn spec_index(repo: &Repo, files: &Files<'_>, layout: &Layout) -> SpecIndex {
    load_index(repo, files, layout, "cache/specs")
}

/// Builds the indexes that every hook reads, for the commit that is checked out.
pub(crate) fn prepare(repo: &Repo) -> crate::Result<()> {
    let Some(head) = repo.head_commit()? else { return Ok(()) };
    let files = CachedFiles::new(repo, Files::of_commit(repo, head)?, None);
    let layout = Layout::new([read_config(&files)?.unwrap_or_default().paths]);
    files.spec_index(&layout)?;
    files.wish_index(&layout)?;
    Ok(())
}

/// The index in the cache file `name`. Only documents whose blob has changed are read again.
fn load_index<T: Summary>(
    repo: &Repo,
    files: &Files<'_>,
    layout: &Layout,
    name: &str,
) -> Result<Vec<T>, ReadError> {
    let tree = files.split().0;
    let folders = T::folders(layout);
    let ids = folders.iter().map(|folder| tree.folder_id(folder)).collect::<Result<Vec<_>, _>>()?;
    if ids.iter().all(Option::is_none) {
        return Ok(Vec::new());
    }
    let key = format!("{layout:?} {ids:?}");
    let file = repo.state_dir().join(name);
    let stored = fs::read_to_string(&file).unwrap_or_default();
    let (stored_key, old_blobs, old) = decode::<T>(&stored).unwrap_or_default();
    if stored_key == key {
        log::debug!("{name} is up to date, with {} documents", old.len());
        return Ok(old);
    }
    let known: HashMap<_, _> = old_blobs
        .iter()
        .zip(&old)
        .map(|(blob, summary)| (summary.path(), (*blob, summary)))
        .collect();
    let mut blobs = Vec::new();
    for folder in folders {
        blobs.extend(
            tree.blobs(folder)?.into_iter().filter(|(it, _)| T::summarizes(&layout.kind_of(it))),
        );
    }
    let records = parallel::each(&blobs, |(path, blob)| {
        let blob = blob.to_string();
        let summary = match known.get(path) {
            Some((was, summary)) if *was == blob => Some((*summary).clone()),
            _ => read_summary::<T>(&tree, path)?,
        };
        Ok::<_, ReadError>(summary.map(|summary| (blob, summary)))
    })?;
    let records: Vec<(String, T)> = records.flatten().collect();
    log::debug!("{name} was out of date, and now has {} documents", records.len());
    if let Err(error) = write_cache(&file, encode(&key, &records).as_bytes()) {
        log::debug!("{name} is not saved: {error}");
    }
    Ok(records.into_iter().map(|(_, summary)| summary).collect())
}

fn header(body: &str) -> String {
    format!("{FORMAT} {:08x}\n", crc32fast::hash(body.as_bytes()))
}

/// The cache file's text: the key, then each field as its letter and its value, with NULs between.
/// Every push reads this file, and JSON would take several times as long.
fn encode(key: &str, records: &[(String, impl Summary)]) -> String {
    let mut body = key.to_owned();
    for (blob, summary) in records {
        for (field, value) in std::iter::once((BLOB, blob.into())).chain(summary.fields()) {
            body.extend(['\0', field]);
            body.push_str(&value);
        }
    }
    header(&body) + &body
}

/// The key, and each document's blob ID and summary.
fn decode<T: Summary>(stored: &str) -> Option<(&str, Vec<&str>, Vec<T>)> {
    let (found, body) = stored.split_at_checked(header("").len())?;
    let mut parts = body.split('\0');
    let key = parts.next().filter(|_| found == header(body))?;
    let mut blobs = Vec::new();
    let mut index = Vec::<T>::new();
    for part in parts {
        let mut letters = part.chars();
        match (letters.next()?, letters.as_str()) {
            (BLOB, id) => {
                blobs.push(id);
                index.push(T::default());
            }
            (field, value) => index.last_mut()?.set(field, value)?,
        }
    }
    Some((key, blobs, index))
}
