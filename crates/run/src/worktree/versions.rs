//! Keeping each version of a file that is saved while an agent works, under a ref.
//!
//! Nothing tells who has written a file, so an agent can overwrite what a person has saved and not
//! committed. The ref lets the person get it back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use accord_engine::Step;
use accord_formats::{Digest, RepoPath};
use accord_project::Result;

use super::handle::Worktree;
use super::ignored::caches_among;
use super::saves::{MAX_BYTES, Saves, Versions};

/// The shortest time between two scans.
const PAUSE: Duration = Duration::from_millis(200);

/// Watches a worktree during one call of an agent.
struct Recorder<'a> {
    tree: Worktree<'a>,
    step: Step,
    saves: Saves,
    /// The time and size of each uncommitted file at the last scan.
    stamps: BTreeMap<String, (SystemTime, u64)>,
    caches: BTreeSet<RepoPath>,
    /// The digest and size of each version that was kept, the oldest first.
    kept: BTreeMap<String, Vec<(Digest, u64)>>,
}

/// Does `work`, and reports the files that had another version meanwhile than at its end.
pub(crate) fn keep_during<T>(
    tree: Worktree<'_>,
    step: Step,
    report: &dyn Fn(&str),
    work: impl FnOnce() -> T,
) -> T {
    let (alive, stopped) = mpsc::channel();
    let mut recorder = Recorder {
        tree,
        step,
        saves: Saves::new(tree.git.top()),
        stamps: BTreeMap::new(),
        caches: BTreeSet::new(),
        kept: BTreeMap::new(),
    };
    // Before the agent starts, for what was saved since the step began.
    let first = recorder.begin();
    let (result, watched) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| recorder.watch(stopped));
        let result = work();
        drop(alive);
        (result, watcher.join())
    });
    if let Err(error) = first.and(watched.unwrap_or(Ok(()))) {
        report(&format!("not every version of the files was kept: {error}"));
    }
    let replaced = recorder.replaced().join(", ");
    if !replaced.is_empty() {
        report(&format!("`git log -p {}` has earlier versions of {replaced}", tree.versions_ref()));
    }
    result
}

impl Recorder<'_> {
    fn begin(&mut self) -> Result<()> {
        self.saves.watch(&self.tree.git.tracked_files()?);
        self.scan()
    }

    fn watch(&mut self, stopped: Receiver<()>) -> Result<()> {
        let mut pause = PAUSE;
        let mut result = Ok(());
        while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let began = Instant::now();
            // It can fail while the agent uses git, and the next one makes up for it.
            let _ = self.scan();
            // In a large worktree, scanning takes a fifth of the time at most.
            pause = PAUSE.max(began.elapsed() * 4);
            result = result.and(self.keep(self.saves.take()));
        }
        // What is on disk now is the step's result, and needs no other keeping.
        let mut last = self.saves.take();
        for (path, versions) in &mut last {
            versions.pop_if(|newest| self.on_disk(path).is_some_and(|now| now.starts_with(newest)));
        }
        result.and(self.keep(last))
    }

    /// Finds new folders, and the saves of which no notice came.
    fn scan(&mut self) -> Result<()> {
        let mut uncommitted = self.tree.git.uncommitted_files()?;
        self.caches.extend(caches_among(&uncommitted));
        uncommitted.retain(|path| !self.is_cached(path));
        self.saves.watch(&uncommitted);
        for path in uncommitted {
            let found = self.tree.git.path(&path).symlink_metadata();
            let Ok(stamp) = found.and_then(|it| Ok((it.modified()?, it.len()))) else { continue };
            if self.stamps.insert(path.clone(), stamp) != Some(stamp) {
                self.saves.read(&path);
            }
        }
        Ok(())
    }

    fn is_cached(&self, path: &str) -> bool {
        self.caches.iter().any(|folder| RepoPath::listed(path).is_within(folder))
    }

    fn on_disk(&self, path: &str) -> Option<Vec<u8>> {
        let file = self.tree.git.path(path);
        file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        fs::read(file).ok()
    }

    /// Commits `new` to the ref. Neither the worktree's index nor its branch is touched, since the
    /// agent may be using them.
    fn keep(&mut self, mut new: Versions) -> Result<()> {
        new.retain(|path, versions| !versions.is_empty() && !self.is_cached(path));
        // An ignored file may hold a secret, which has no place among git's objects.
        let paths: Vec<&str> = new.keys().map(String::as_str).collect();
        for path in self.tree.git.check_ignore(&paths)? {
            new.remove(&path);
        }
        for (path, versions) in &mut new {
            let kept = self.kept.entry(path.clone()).or_default();
            versions.retain(|bytes| {
                let version = (Digest::of([bytes]), bytes.len() as u64);
                let total: u64 = kept.iter().chain([&version]).map(|(_, size)| size).sum();
                let is_due = kept.last() != Some(&version) && total <= MAX_BYTES;
                kept.extend(is_due.then_some(version));
                is_due
            });
        }
        let rounds = new.values().map(Vec::len).max().unwrap_or_default();
        if rounds == 0 {
            return Ok(());
        }
        let git = self.tree.git;
        let name = self.tree.versions_ref();
        let mut tip = git.read_ref(&name)?.unwrap_or_else(|| self.tree.commit.to_owned());
        let text = self.tree.message(&format!("Keep files as seen during the {} step", self.step));
        for round in 0..rounds {
            let files = new.iter().filter_map(|(path, all)| Some((&**path, &**all.get(round)?)));
            let content = git.tree_with_contents(&tip, &files.collect::<Vec<_>>())?;
            tip = git.commit_tree(&content, &[&tip], &text)?;
        }
        Ok(git.set_ref(&name, &tip)?)
    }

    /// The files whose kept versions differ from what is on disk. A file that was gone before any
    /// scan is taken for an editor's temporary one, and not named.
    fn replaced(&self) -> Vec<&str> {
        let is_replaced = |path: &str, (digest, _): &(Digest, u64)| match self.on_disk(path) {
            Some(now) => Digest::of([now]) != *digest,
            None => self.stamps.contains_key(path),
        };
        let files =
            self.kept.iter().filter(|(path, kept)| kept.iter().any(|it| is_replaced(path, it)));
        files.map(|(path, _)| path.as_str()).collect()
    }
}
