//! Nothing tells who has written a file, so a writing agent can overwrite what a person has saved
//! and not committed. Each version that is saved while the agent works is therefore kept under a
//! ref.

mod saves;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use accord_formats::{Digest, RepoPath};
use accord_git::GitOptions;
use accord_project::Result;

use super::guard::caches_among;
use crate::engine::State;
use crate::worktree::{Checkout, message};
use saves::{MAX_BYTES, Saves, Versions};

const PAUSE: Duration = Duration::from_millis(200);

struct Keeper<'a> {
    state: &'a State,
    tree: Checkout<'a>,
    saves: Saves,
    /// The time and size of each uncommitted file at the last look.
    stamps: BTreeMap<String, (SystemTime, u64)>,
    caches: BTreeSet<RepoPath>,
    /// The digest and size of each version that was kept, the oldest first.
    kept: BTreeMap<String, Vec<(Digest, u64)>>,
}

pub(super) fn ref_of(state: &State) -> String {
    format!("refs/accord/seen/{}", state.start.run)
}

/// Does `work`, and reports the files that had another version meanwhile than at its end.
pub(super) fn keep_during<T>(state: &State, report: &dyn Fn(&str), work: impl FnOnce() -> T) -> T {
    let (alive, stopped) = mpsc::channel();
    let mut keeper = Keeper {
        state,
        tree: Checkout(&state.start.worktree),
        saves: Saves::new(&state.start.worktree),
        stamps: BTreeMap::new(),
        caches: BTreeSet::new(),
        kept: BTreeMap::new(),
    };
    // Before the agent starts, for what was saved since the step began.
    let first = keeper.begin();
    let (result, watched) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| keeper.watch(stopped));
        let result = work();
        drop(alive);
        (result, watcher.join())
    });
    if let Err(error) = first.and(watched.unwrap_or(Ok(()))) {
        report(&format!("not every version of the files was kept: {}", error.message));
    }
    let replaced = keeper.replaced().join(", ");
    if !replaced.is_empty() {
        report(&format!("`git log -p {}` has earlier versions of {replaced}", ref_of(state)));
    }
    result
}

impl Keeper<'_> {
    fn begin(&mut self) -> Result<()> {
        self.saves.watch(&self.tree.paths(&["ls-files", "-z"])?);
        self.look()
    }

    fn watch(&mut self, stopped: Receiver<()>) -> Result<()> {
        let mut pause = PAUSE;
        let mut result = Ok(());
        while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let began = Instant::now();
            // It can fail while the agent uses git, and the next one makes up for it.
            let _ = self.look();
            // In a large worktree, looking takes a fifth of the time at most.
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
    fn look(&mut self) -> Result<()> {
        let mut unsaved = self.tree.unsaved()?;
        self.caches.extend(caches_among(&unsaved));
        unsaved.retain(|path| !self.is_cached(path));
        self.saves.watch(&unsaved);
        for path in unsaved {
            let found = self.tree.0.join(&path).symlink_metadata();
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
        let file = self.tree.0.join(path);
        file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        fs::read(file).ok()
    }

    /// Neither the worktree's index nor its branch is touched, since the agent may be using them.
    fn keep(&mut self, mut new: Versions) -> Result<()> {
        new.retain(|path, versions| !versions.is_empty() && !self.is_cached(path));
        for path in self.ignored_among(&new)? {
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
        let state = self.state;
        let tree = self.tree;
        let name = ref_of(self.state);
        let tip = tree.git(&["for-each-ref", "--format=%(objectname)", &name])?;
        let mut tip = if tip.is_empty() { state.commit.clone() } else { tip };
        let text = message(&format!("Keep files as seen during the {} step", state.step), state);
        for round in 0..rounds {
            let files = new.iter().filter_map(|(path, all)| Some((&**path, &**all.get(round)?)));
            let content = tree.tree_with_contents(&tip, &files.collect::<Vec<_>>())?;
            tip = tree.commit_tree(&content, &[&tip], &text)?;
        }
        tree.git(&["update-ref", &name, &tip]).map(drop)
    }

    /// An ignored file may hold a secret, which has no place among git's objects.
    fn ignored_among(&self, new: &Versions) -> Result<Vec<String>> {
        if new.is_empty() {
            return Ok(Vec::new());
        }
        // With `./`, no name passes for a pattern.
        let input: String = new.keys().flat_map(|path| ["./", path, "\0"]).collect();
        let manner = GitOptions { input: &input, may_say_no: true, ..GitOptions::default() };
        let question = ["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"];
        let said = self.tree.git_in(manner, &question)?;
        Ok(said.split('\0').filter_map(|path| path.strip_prefix("./")).map(str::to_owned).collect())
    }

    /// A file that was gone before any look is taken for an editor's temporary one, and not named.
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
