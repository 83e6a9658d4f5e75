//! The index of specs, cached by tree ID so that a gate's work is in proportion to the change.
//!
//! The cache only ever saves time: one that is absent, damaged, stale or unwritable is rebuilt.

use std::collections::HashMap;
use std::fs;

use accord_formats::RepoPath;
use accord_gate::{Content, Layout, ReadError, Snapshot, SpecSummary};
use accord_git::{Files, Repo, write_atomically};
use serde::{Deserialize, Serialize};

/// Raise the number with any change to what a summary says of a spec.
const FORMAT: &str = concat!("accord spec index 1 ", env!("CARGO_PKG_VERSION"));

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The layout, and the tree ID of each specs folder.
    key: String,
    /// With each spec's blob ID, so that the next tree reads only the specs that differ.
    specs: Vec<(String, SpecSummary)>,
}

pub(crate) struct Cached<'r> {
    pub(crate) repo: &'r Repo,
    pub(crate) files: Files<'r>,
}

impl Snapshot for Cached<'_> {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        self.files.read(path, limit)
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        self.files.is_ignored(path)
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        self.files.list(folder)
    }

    fn spec_index(&self, layout: &Layout) -> Result<Vec<SpecSummary>, ReadError> {
        let (tree, on_disk) = self.files.split();
        let mut specs = self.index_of(&tree, layout)?;
        let edited: Vec<&RepoPath> = on_disk.filter(|path| layout.is_spec(path)).collect();
        if !edited.is_empty() {
            specs.retain(|spec| edited.binary_search(&&spec.path).is_err());
            for path in edited {
                specs.extend(SpecSummary::read(&self.files, path)?);
            }
            specs.sort_by(|a, b| a.path.cmp(&b.path));
        }
        Ok(specs)
    }
}

impl Cached<'_> {
    fn index_of(&self, tree: &Files<'_>, layout: &Layout) -> Result<Vec<SpecSummary>, ReadError> {
        let folders = layout.spec_folders();
        let ids =
            folders.iter().map(|folder| tree.folder_id(folder)).collect::<Result<Vec<_>, _>>()?;
        if ids.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        let (key, file) =
            (format!("{layout:?} {ids:?}"), self.repo.state_dir().join("cache/specs"));
        let mut index = fs::read(&file).ok().and_then(|bytes| decode(&bytes)).unwrap_or_default();
        if index.key != key {
            let mut known: HashMap<RepoPath, _> =
                index.specs.into_iter().map(|entry| (entry.1.path.clone(), entry)).collect();
            index = Index { key, specs: Vec::new() };
            for folder in folders {
                for (path, blob) in
                    tree.blobs(folder)?.into_iter().filter(|(path, _)| layout.is_spec(path))
                {
                    let blob = blob.to_string();
                    match known.remove(&path).filter(|(was, _)| *was == blob) {
                        Some(entry) => index.specs.push(entry),
                        None => index
                            .specs
                            .extend(SpecSummary::read(tree, &path)?.map(|summary| (blob, summary))),
                    }
                }
            }
            if let Ok(json) = serde_json::to_vec(&index) {
                let _ = write_atomically(&file, &[header(&json).into_bytes(), json].concat());
            }
        }
        Ok(index.specs.into_iter().map(|(_, summary)| summary).collect())
    }
}

fn header(json: &[u8]) -> String {
    format!("{FORMAT} {:08x}\n", crc32fast::hash(json))
}

fn decode(bytes: &[u8]) -> Option<Index> {
    let (found, json) = bytes.split_at_checked(header(b"").len())?;
    serde_json::from_slice(json).ok().filter(|_| found == header(json).as_bytes())
}
