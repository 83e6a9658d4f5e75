//! The checkout's files, read only where a report leaves open which of them a test is from.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use accord_formats::RepoPath;
use accord_formats::source::{self, Definition, MAX_SOURCE_BYTES, TestState};

pub(super) struct Sources<'a> {
    root: &'a Path,
    real_root: PathBuf,
    files: OnceCell<Vec<RepoPath>>,
    tests: RefCell<BTreeMap<RepoPath, Rc<[Definition]>>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        let real_root = root.canonicalize().unwrap_or_else(|_| root.into());
        Self { root, real_root, files: OnceCell::new(), tests: RefCell::default() }
    }

    /// Those that can hold tests, but for installed packages and what git ignores.
    pub(super) fn files(&self) -> &[RepoPath] {
        self.files.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(self.root);
            walk.require_git(false).parents(false).ignore(false);
            walk.filter_entry(|entry| {
                !["node_modules", "site-packages"].iter().any(|name| entry.file_name() == *name)
            });
            let paths = walk.build().flatten().filter_map(|entry| {
                RepoPath::parse(entry.path().strip_prefix(self.root).ok()?.to_str()?)
            });
            paths.filter(source::has_test_finder).collect()
        })
    }

    pub(super) fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let path = self.root.join(path.as_str());
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
        fs::read(path).ok()
    }

    pub(super) fn tests(&self, path: &RepoPath) -> Rc<[Definition]> {
        let find = || {
            let all = self.read(path).and_then(|bytes| source::definitions(path, &bytes));
            all.into_iter().flatten().filter(|one| one.state != TestState::NotATest).collect()
        };
        Rc::clone(self.tests.borrow_mut().entry(path.clone()).or_insert_with(find))
    }

    /// A report's path, relative. One from another machine is cut to the longest end that is here.
    pub(super) fn relative(&self, reported: &str) -> String {
        let path = reported.trim_start_matches("file://").replace('\\', "/");
        if !path.starts_with('/') && path.get(1..3) != Some(":/") {
            return path.trim_start_matches("./").to_owned();
        }
        let mut roots = [self.root, self.real_root.as_path()].into_iter();
        let below = roots.find_map(|root| Path::new(&path).strip_prefix(root).ok()?.to_str());
        let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        let is_here = |end: &&str| !end.starts_with('/') && self.root.join(end).is_file();
        below.or_else(|| ends.find(is_here)).unwrap_or(&path).to_owned()
    }

    /// The import path of the Go package that holds `file`.
    pub(super) fn go_package(&self, file: &RepoPath) -> Option<String> {
        let folder = file.parent();
        let mut above =
            std::iter::successors(Some(folder.clone()), |at| (!at.is_root()).then(|| at.parent()));
        let (top, bytes) =
            above.find_map(|at| Some((at.clone(), self.read(&at.join("go.mod"))?)))?;
        let text = String::from_utf8_lossy(&bytes);
        let line = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
        let module = line.split_whitespace().next()?.trim_matches('"');
        let parts = [module].into_iter().chain(folder.parts().skip(top.parts().count()));
        Some(parts.collect::<Vec<_>>().join("/"))
    }
}
