//! What git ignores in a run's worktree. No commit carries it, so it is never delivered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use accord_formats::RepoPath;
use accord_git::{Checkout, move_file};
use accord_project::{Error, Result};

/// Folders of installed dependencies and caches, by the end of their name or by a file in them.
const CACHE_NAMES: [&str; 3] = ["node_modules", "__pycache__", ".egg-info"];
const CACHE_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "composer/installed.json"];
/// A folder with more files is shown by its own name.
const MAX_FILES_NAMED: usize = 5;
const MAX_NAMES: usize = 20;

/// A file or folder that an ignore rule matches.
pub(crate) struct Ignored {
    pub(crate) path: String,
    /// What is in it, caches aside. It is never empty.
    pub(crate) files: Vec<PathBuf>,
}

fn is_cache(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    CACHE_NAMES.iter().any(|end| name.ends_with(end))
        || CACHE_MARKS.iter().any(|mark| folder.join(mark).is_file())
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// All that is ignored in `tree`, except dependencies and caches, which their tools make again.
pub(crate) fn list(tree: Checkout<'_>) -> Result<Vec<Ignored>> {
    Ok(tree.ignored_paths()?.iter().filter_map(|path| inspect(tree, path)).collect())
}

/// The files at `path`. `None` if there are only caches.
fn inspect(tree: Checkout<'_>, path: &str) -> Option<Ignored> {
    let mut above = Path::new(path).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
    if above.any(|folder| is_cache(&tree.path(folder))) {
        return None;
    }
    let mut files = Vec::new();
    let mut waiting = vec![PathBuf::from(path)];
    while let Some(next) = waiting.pop() {
        let full = tree.path(&next);
        match fs::read_dir(&full) {
            _ if is_cache(&full) => {}
            Ok(entries) if is_folder(&full) => {
                waiting.extend(entries.flatten().map(|entry| next.join(entry.file_name())));
            }
            _ => files.push(next),
        }
    }
    files.sort();
    (!files.is_empty()).then(|| Ignored { path: path.to_owned(), files })
}

/// The `.git` of each repository in which `files` lie. It has their history.
pub(crate) fn histories_of(tree: Checkout<'_>, files: &[String]) -> Vec<Ignored> {
    let above = files.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    let folders: BTreeSet<&str> = above.collect();
    let paths = folders.into_iter().map(|folder| format!("{folder}/.git"));
    paths
        .filter(|path| is_folder(&tree.path(path)))
        .filter_map(|path| inspect(tree, &path))
        .collect()
}

/// A short list of names, for a person or an agent to read.
pub(crate) fn names(ignored: &[Ignored]) -> Vec<String> {
    let names_of = |Ignored { path, files }: &Ignored| {
        if files.len() > MAX_FILES_NAMED {
            return vec![format!("{path}/ ({} files)", files.len())];
        }
        files.iter().map(|file| file.display().to_string()).collect()
    };
    let mut names: Vec<String> = ignored.iter().flat_map(names_of).collect();
    if names.len() > MAX_NAMES {
        let more = names.split_off(MAX_NAMES).len();
        names.push(format!("and {more} more"));
    }
    names
}

/// A folder beside the worktree, so that files get there by a rename.
fn beside(tree: Checkout<'_>, ending: &str) -> PathBuf {
    tree.top().with_added_extension(ending)
}

fn move_out(tree: Checkout<'_>, ignored: &[Ignored], folder: &Path) -> Result<()> {
    for Ignored { path, .. } in ignored {
        let from = tree.path(path);
        move_file(&from, &folder.join(path)).map_err(|error| Error::io("move", &from, error))?;
    }
    Ok(())
}

/// Moves them to a new folder that outlives the worktree, and returns it.
pub(crate) fn save(tree: Checkout<'_>, ignored: &[Ignored]) -> Result<PathBuf> {
    let further = (2..=u32::MAX).map(|number| beside(tree, &format!("ignored-{number}")));
    let mut folders = [beside(tree, "ignored")].into_iter().chain(further);
    let folder = folders.find(|folder| !folder.exists()).unwrap_or_default();
    move_out(tree, ignored, &folder).map(|()| folder)
}

/// Takes them out of the worktree until [`unhide`].
pub(crate) fn hide(tree: Checkout<'_>, ignored: &[Ignored]) -> Result<()> {
    move_out(tree, ignored, &beside(tree, "hidden"))
}

/// Puts back what is hidden, if anything is. What a check wrote in its place can be made again.
pub(crate) fn unhide(tree: Checkout<'_>) -> Result<()> {
    let folder = beside(tree, "hidden");
    if folder.exists() {
        merge(&folder, tree.top()).map_err(|error| Error::io("put back", &folder, error))?;
    }
    Ok(())
}

/// Moves `hidden` to `place`. Folders are merged, and files are replaced.
fn merge(hidden: &Path, place: &Path) -> io::Result<()> {
    let remove = |path: &Path| {
        if is_folder(path) { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    };
    if is_folder(hidden) && is_folder(place) {
        for entry in fs::read_dir(hidden)?.collect::<io::Result<Vec<_>>>()? {
            merge(&entry.path(), &place.join(entry.file_name()))?;
        }
        return fs::remove_dir(hidden);
    }
    if place.symlink_metadata().is_ok() {
        remove(place)?;
    }
    move_file(hidden, place)
}

/// The build caches that `paths` show: `__pycache__`, and folders with a `CACHEDIR.TAG`.
pub(crate) fn caches_among(paths: &[String]) -> BTreeSet<RepoPath> {
    let cache = |path: RepoPath| {
        let folder = path.parent();
        let is_cache = path.file_name() == "CACHEDIR.TAG" || folder.file_name() == "__pycache__";
        (is_cache && !folder.is_root()).then_some(folder)
    };
    paths.iter().map(RepoPath::listed).filter_map(cache).collect()
}
