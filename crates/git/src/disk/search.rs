//! Reading many files of the work tree at once.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc;

use accord_formats::RepoPath;
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::read::Disk;
use crate::{Error, Result};

/// How much of a file is read before it is known to be text.
const FIRST_READ: u64 = 64 << 10;
/// Git calls a file binary if it has a NUL among this many bytes.
const BINARY_PROBE: usize = 8000;

/// Which files [`Disk::search`] reads.
pub struct Search<'a> {
    /// The files and folders to search. These are read even if git ignores them.
    pub starts: &'a [RepoPath],
    /// Says whether a folder is left out, with all that is in it.
    pub skips_folder: &'a (dyn Fn(&RepoPath) -> bool + Sync),
    /// Says whether a file is worth opening.
    pub wants_file: &'a (dyn Fn(&RepoPath) -> bool + Sync),
}

impl Disk {
    /// What `inspect` finds in each file, in the order of their paths. Links, other repositories
    /// and what git ignores are passed over.
    pub fn search<T: Send>(
        &self,
        search: &Search<'_>,
        inspect: impl Fn(&RepoPath, &[u8]) -> Option<T> + Sync,
    ) -> Result<Vec<(RepoPath, T)>> {
        let mut starts = search.starts.iter().map(|start| self.0.join(start.as_str()));
        let Some(first) = starts.next() else { return Ok(Vec::new()) };
        let mut walk = WalkBuilder::new(first);
        for start in starts {
            walk.add(start);
        }
        let (sender, results) = mpsc::channel();
        walk.hidden(false).ignore(false).current_dir(&self.0).build_parallel().run(|| {
            let sender = sender.clone();
            let inspect = &inspect;
            let mut buffer = Vec::new();
            Box::new(move |entry| {
                let entry = match entry {
                    Ok(entry) => entry,
                    // As in git, a faulty ignore pattern does not stop the walk.
                    Err(error) if !error.is_io() => return WalkState::Continue,
                    Err(error) => {
                        let _ = sender.send(Err(Error::io("list", &self.0, error)));
                        return WalkState::Quit;
                    }
                };
                let (Some(kind), Some(path)) = (entry.file_type(), self.path_of(&entry)) else {
                    return WalkState::Skip;
                };
                if kind.is_dir() && entry.depth() > 0 {
                    let is_skipped = entry.file_name() == ".git"
                        || (search.skips_folder)(&path)
                        || entry.path().join(".git").exists();
                    return if is_skipped { WalkState::Skip } else { WalkState::Continue };
                }
                if kind.is_file() && (search.wants_file)(&path) {
                    let found = read_into(entry.path(), &mut buffer)
                        .map(|()| inspect(&path, &buffer).map(|found| (path, found)));
                    if let Some(found) = found.transpose() {
                        let _ = sender.send(found);
                    }
                }
                WalkState::Continue
            })
        });
        let mut found = results.try_iter().collect::<Result<Vec<(RepoPath, T)>>>()?;
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.dedup_by(|a, b| a.0 == b.0);
        Ok(found)
    }

    fn path_of(&self, entry: &DirEntry) -> Option<RepoPath> {
        let path = entry.path().strip_prefix(&self.0).ok()?.to_string_lossy();
        Some(RepoPath::listed(path.replace(std::path::MAIN_SEPARATOR, "/")))
    }
}

/// Reads a text file whole, and of a large binary file only the start.
fn read_into(path: &Path, buffer: &mut Vec<u8>) -> Result<()> {
    buffer.clear();
    // Through `take`, the file is not asked for its size, which saves two system calls.
    let read = |file: File| {
        let has_more = (&file).take(FIRST_READ).read_to_end(buffer)? as u64 == FIRST_READ;
        if has_more && !buffer.iter().take(BINARY_PROBE).any(|byte| *byte == 0) {
            (&file).read_to_end(buffer)?;
        }
        Ok(())
    };
    match File::open(path).and_then(read) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io("read", path, error)),
        _ => Ok(()),
    }
}
