//! The checkout's test files. Each is read only if a case could be from it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_formats::source::{self, Definition, MAX_SOURCE_BYTES, TestState};

use super::dialect::Dialect;

/// The Go functions that may start a suite, each with the names that it mentions, in lower case.
pub(super) type SuiteStarts = HashMap<String, HashSet<String>>;

pub(super) struct Source {
    pub(super) path: RepoPath,
    tests: OnceCell<Vec<Definition>>,
    /// The names of its tests that are in no scope.
    functions: OnceCell<HashSet<String>>,
}

pub(super) struct Sources<'a> {
    root: &'a Path,
    real_root: PathBuf,
    /// In the order of their paths.
    pub(super) files: Vec<Source>,
    /// By folder.
    go_packages: BTreeMap<RepoPath, GoPackage>,
}

#[derive(Default)]
struct GoPackage {
    files: Vec<RepoPath>,
    import_path: OnceCell<String>,
    starts: OnceCell<SuiteStarts>,
}

impl<'a> Sources<'a> {
    /// The `cited` files, and those that a report could confuse with them. Installed packages and
    /// what git ignores are left out.
    pub(super) fn new(root: &'a Path, cited: &[&RepoPath]) -> Self {
        let names: HashSet<&str> = cited.iter().map(|path| path.file_name()).collect();
        let cites = |dialect| cited.iter().any(|path| Dialect::of(path) == dialect);
        let cites_go = cites(Dialect::Go);
        let cites_scripts = cites(Dialect::Script);
        let is_alike = |path: &RepoPath| match Dialect::of(path) {
            Dialect::Python => names.contains(path.file_name()),
            Dialect::Go => cites_go && path.file_name().ends_with("_test.go"),
            Dialect::Script => {
                cites_scripts && path.extension() != "rs" && source::has_test_finder(path)
            }
        };
        let mut walk = ignore::WalkBuilder::new(root);
        walk.require_git(false).parents(false).ignore(false);
        walk.filter_entry(|entry| {
            !["node_modules", "site-packages"].iter().any(|name| entry.file_name() == *name)
        });
        let paths = walk
            .build()
            .flatten()
            .filter_map(|entry| RepoPath::parse(entry.path().strip_prefix(root).ok()?.to_str()?));
        let paths: BTreeSet<RepoPath> =
            paths.filter(is_alike).chain(cited.iter().copied().cloned()).collect();
        let mut go_packages = BTreeMap::<RepoPath, GoPackage>::new();
        for path in paths.iter().filter(|path| Dialect::of(path) == Dialect::Go) {
            go_packages.entry(path.parent()).or_default().files.push(path.clone());
        }
        let unread = |path| Source { path, tests: OnceCell::new(), functions: OnceCell::new() };
        let real_root = root.canonicalize().unwrap_or_else(|_| root.into());
        Self { root, real_root, files: paths.into_iter().map(unread).collect(), go_packages }
    }

    /// The index of a cited file.
    pub(super) fn index_of(&self, path: &RepoPath) -> usize {
        self.files.partition_point(|file| file.path < *path)
    }

    fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let path = self.root.join(path.as_str());
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
        fs::read(path).ok()
    }

    pub(super) fn tests(&self, file: usize) -> &[Definition] {
        let Source { path, tests, .. } = &self.files[file];
        tests.get_or_init(|| {
            let all = self.read(path).and_then(|bytes| source::definitions(path, &bytes));
            let mut all = all.unwrap_or_default();
            all.retain(|one| one.state != TestState::NotATest);
            all
        })
    }

    /// Those of the file's Go package, if `test` is a suite's method or a subtest of one.
    pub(super) fn suite_starts(&self, file: usize, test: &Definition) -> Option<&SuiteStarts> {
        let Source { path, functions, .. } = &self.files[file];
        let outermost =
            test.scope.outwards().last().filter(|_| Dialect::of(path) == Dialect::Go)?;
        let functions = functions.get_or_init(|| {
            let functions = self.tests(file).iter().filter(|test| test.scope.is_empty());
            functions.map(|test| test.name.clone()).collect()
        });
        let package =
            self.go_packages.get(&path.parent()).filter(|_| !functions.contains(outermost))?;
        Some(package.starts.get_or_init(|| {
            let sources = package.files.iter().filter_map(|path| self.read(path));
            sources.flat_map(|source| source::go_suite_starts(&source)).collect()
        }))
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

    /// The import path of the Go package that holds `file`; with no `go.mod`, its folder.
    pub(super) fn go_package(&self, file: &RepoPath) -> String {
        let folder = file.parent();
        let find = || self.import_path(&folder).unwrap_or_else(|| folder.to_string());
        self.go_packages
            .get(&folder)
            .map_or_else(find, |it| it.import_path.get_or_init(find).clone())
    }

    fn import_path(&self, folder: &RepoPath) -> Option<String> {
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
