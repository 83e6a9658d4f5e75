//! Nothing tells who has written a file, so a writing agent can overwrite what a person has saved
//! and not committed. Each version that shows while the agent works is therefore kept under a ref.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use accord_formats::RepoPath;
use accord_project::Result;

use super::guard::caches_among;
use crate::engine::State;
use crate::worktree::{Checkout, message};

const PAUSE: Duration = Duration::from_millis(200);
/// Of all versions of one file in one call, so that a growing log does not fill the disk.
const MAX_BYTES: u64 = 8 * 1024 * 1024;

/// A file's time and size.
type Stamp = (SystemTime, u64);

struct Keeper<'a> {
    state: &'a State,
    /// The versions that were kept of each file, the oldest first.
    kept: BTreeMap<String, Vec<Stamp>>,
}

pub(super) fn ref_of(state: &State) -> String {
    format!("refs/accord/seen/{}", state.start.run)
}

/// Does `work`, and reports the files that had another version meanwhile than at its end.
pub(super) fn keep_during<T>(state: &State, report: &dyn Fn(&str), work: impl FnOnce() -> T) -> T {
    let (alive, stopped) = mpsc::channel();
    let mut keeper = Keeper { state, kept: BTreeMap::new() };
    let (result, watched) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| keeper.watch(stopped));
        let result = work();
        drop(alive);
        (result, watcher.join())
    });
    if let Ok(Err(error)) = watched {
        report(&format!("not every version of the files was kept: {}", error.message));
    }
    let replaced = keeper.replaced().join(", ");
    if !replaced.is_empty() {
        report(&format!("`git log -p {}` has earlier versions of {replaced}", ref_of(state)));
    }
    result
}

impl Keeper<'_> {
    /// A look can fail for a file that is being written, and the next one makes up for it.
    fn watch(&mut self, stopped: Receiver<()>) -> Result<()> {
        let (mut pause, mut last) = (PAUSE, Ok(()));
        while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let began = Instant::now();
            let unsaved = Checkout(&self.state.start.worktree).unsaved();
            // In a large worktree, looking takes a fifth of the time at most.
            pause = PAUSE.max(began.elapsed() * 4);
            last = unsaved.and_then(|paths| self.keep(paths));
        }
        last
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        let file = self.state.start.worktree.join(path).symlink_metadata().ok()?;
        Some((file.modified().ok()?, file.len())).filter(|_| file.is_file())
    }

    fn unkept(&self, path: &str) -> Option<Stamp> {
        let (stamp, kept) = (self.stamp(path)?, self.kept.get(path).map_or(&[][..], Vec::as_slice));
        let bytes: u64 = kept.iter().map(|(_, size)| size).sum();
        (kept.last() != Some(&stamp) && stamp.1 <= MAX_BYTES.saturating_sub(bytes)).then_some(stamp)
    }

    /// Neither the worktree's index nor its branch is touched, since the agent may be using them.
    fn keep(&mut self, unsaved: Vec<String>) -> Result<()> {
        let caches = caches_among(&unsaved);
        let is_cached = |path: &str| caches.iter().any(|it| RepoPath::listed(path).is_within(it));
        let new = unsaved.into_iter().filter(|path| !is_cached(path));
        let (stamps, paths): (Vec<Stamp>, Vec<String>) =
            new.filter_map(|path| Some((self.unkept(&path)?, path))).unzip();
        if paths.is_empty() {
            return Ok(());
        }
        let (state, name) = (self.state, ref_of(self.state));
        let tree = Checkout(&state.start.worktree);
        let tip = tree.git(&["for-each-ref", "--format=%(objectname)", &name])?;
        let tip = if tip.is_empty() { &state.commit } else { &tip };
        let text = message(&format!("Keep files as seen during the {} step", state.step), state);
        let commit = tree.commit_tree(&tree.tree_with(tip, &paths, None)?, &[tip], &text)?;
        tree.git(&["update-ref", &name, &commit])?;
        for (path, stamp) in paths.into_iter().zip(stamps) {
            self.kept.entry(path).or_default().push(stamp);
        }
        Ok(())
    }

    fn replaced(&self) -> Vec<&str> {
        let files =
            self.kept.iter().filter(|(path, kept)| kept.first() != self.stamp(path).as_ref());
        files.map(|(path, _)| path.as_str()).collect()
    }
}
