//! Reading each file of a worktree as soon as the system says that it was saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use accord_parallel::lock;
use notify::{Config, Event, EventKindMask, PathOp, RecommendedWatcher, Watcher};

/// The limit for all versions of one file, so that a growing log fills neither memory nor disk.
pub(super) const MAX_BYTES: u64 = 8 * 1024 * 1024;
/// The limit for all that has been read and not yet taken.
const MAX_WAITING_BYTES: u64 = 256 * 1024 * 1024;

/// The versions of each file, the oldest first.
pub(super) type Versions = BTreeMap<String, Vec<Vec<u8>>>;

/// What has been read and not yet taken.
#[derive(Default)]
struct Waiting {
    versions: Versions,
    /// How much has been read, of each file and of all.
    read: BTreeMap<String, u64>,
    total: u64,
}

/// Collects the contents that a folder's files are saved with.
pub(super) struct Saves {
    root: PathBuf,
    waiting: Arc<Mutex<Waiting>>,
    /// `None` where the system gives no notices. Then only [`Saves::read`] finds a version.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Saves {
    pub(super) fn new(root: &Path) -> Self {
        let waiting = Arc::<Mutex<Waiting>>::default();
        let shared = Arc::clone(&waiting);
        let top = root.to_owned();
        let on_event = move |event: notify::Result<Event>| {
            for path in event.iter().flat_map(|event| &event.paths) {
                if let Some(path) = path.strip_prefix(&top).ok().and_then(Path::to_str) {
                    read(&top, path, &shared, MAX_BYTES);
                }
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(on_event, config).ok();
        Self { root: root.to_owned(), waiting, watcher, folders: BTreeSet::new() }
    }

    /// Watches the folders of `files`, and no others: a build's would use up the system's watches.
    pub(super) fn watch(&mut self, files: &[String]) {
        let above = files.iter().flat_map(|file| Path::new(file).ancestors().skip(1));
        let folders: BTreeSet<&Path> = above.chain([Path::new("")]).collect();
        let new = (folders.into_iter().map(|folder| self.root.join(folder)))
            .filter(|folder| folder.is_dir() && self.folders.insert(folder.clone()));
        let changes: Vec<PathOp> = new.map(PathOp::watch_non_recursive).collect();
        if let Some(watcher) = self.watcher.as_mut().filter(|_| !changes.is_empty()) {
            let _ = watcher.update_paths(changes);
        }
    }

    /// Reads `path` now, for a save of which no notice came.
    pub(super) fn read(&self, path: &str) {
        read(&self.root, path, &self.waiting, u64::MAX);
    }

    /// The versions read since the last call.
    pub(super) fn take(&self) -> Versions {
        std::mem::take(&mut *lock(&self.waiting)).versions
    }
}

/// A file that is written bit by bit gives many notices, and is read only up to `budget` bytes.
fn read(root: &Path, path: &str, waiting: &Mutex<Waiting>, budget: u64) -> Option<()> {
    let file = root.join(path);
    let mut waiting = lock(waiting);
    let size = file.symlink_metadata().ok().filter(|found| found.is_file())?.len();
    let so_far = waiting.read.get(path).copied().unwrap_or_default();
    if size > MAX_BYTES || so_far > budget || waiting.total > MAX_WAITING_BYTES {
        return None;
    }
    // An empty file is about to be written, or has nothing to lose.
    let bytes = fs::read(file).ok().filter(|bytes| !bytes.is_empty())?;
    waiting.read.insert(path.to_owned(), so_far + size);
    waiting.total += size;
    let versions = waiting.versions.entry(path.to_owned()).or_default();
    // A version that this one starts with was the same save, perhaps half written.
    versions.pop_if(|last| bytes.starts_with(last));
    versions.push(bytes);
    Some(())
}
