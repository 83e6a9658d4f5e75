//! The checkout's test files. Each is read only if a case could be from it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use accord_os::RealPath;
use accord_source::report::{ReportNaming, SuiteStarts};
use accord_source::{Definition, Language, MAX_SOURCE_BYTES, RepoPath, TestState, definitions};

/// A file from which the cases of a report may be.
pub(super) struct TestFile {
    pub(super) path: RepoPath,
    pub(super) language: &'static Language,
    pub(super) naming: &'static dyn ReportNaming,
    tests: OnceCell<Vec<Definition>>,
    /// The names of its tests that are in no scope.
    functions: OnceCell<HashSet<String>>,
}

impl TestFile {
    /// `None` if no report names the tests of such a file.
    fn new(path: RepoPath) -> Option<Self> {
        let language = Language::of(&path)?;
        let naming = language.report_naming()?;
        Some(Self { path, language, naming, tests: OnceCell::new(), functions: OnceCell::new() })
    }

    fn package_key(&self) -> (&'static str, RepoPath) {
        (self.language.name, self.path.parent())
    }
}

/// The cited files, and those that a report could confuse with them.
pub(super) struct TestFiles<'a> {
    root: &'a Path,
    real_root: PathBuf,
    /// In the order of their paths.
    pub(super) files: Vec<TestFile>,
    /// By language and folder, for the languages whose reports name packages.
    packages: BTreeMap<(&'static str, RepoPath), Package>,
}

#[derive(Default)]
struct Package {
    files: Vec<RepoPath>,
    path: OnceCell<String>,
    starts: OnceCell<SuiteStarts>,
}

impl<'a> TestFiles<'a> {
    /// Lists the files in `folder` of `root`, but for installed packages and what git ignores.
    pub(super) fn new(root: &'a Path, folder: &RepoPath, cited: &[&RepoPath]) -> Self {
        let names: HashSet<&str> = cited.iter().map(|path| path.file_name()).collect();
        let languages: HashSet<&str> =
            cited.iter().filter_map(|path| Some(Language::of(path)?.name)).collect();
        let is_lookalike = |path: &RepoPath| {
            let language = Language::of(path).filter(|it| languages.contains(it.name));
            language
                .and_then(Language::report_naming)
                .is_some_and(|it| it.is_lookalike(path, &names))
        };
        let mut walk = ignore::WalkBuilder::new(root);
        walk.require_git(false).parents(false).ignore(false);
        let top = root.join(folder.as_str());
        walk.filter_entry(move |entry| {
            (entry.path().starts_with(&top) || top.starts_with(entry.path()))
                && !["node_modules", "site-packages"].iter().any(|name| entry.file_name() == *name)
        });
        let paths = walk
            .build()
            .flatten()
            .filter_map(|entry| RepoPath::parse(entry.path().strip_prefix(root).ok()?.to_str()?));
        let paths: BTreeSet<RepoPath> =
            paths.filter(is_lookalike).chain(cited.iter().copied().cloned()).collect();
        let files: Vec<TestFile> = paths.into_iter().filter_map(TestFile::new).collect();
        let mut packages = BTreeMap::<_, Package>::new();
        for file in files.iter().filter(|file| file.naming.packages().is_some()) {
            packages.entry(file.package_key()).or_default().files.push(file.path.clone());
        }
        let real_root = root.real_path().unwrap_or_else(|_| root.into());
        Self { root, real_root, files, packages }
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

    /// The tests that the file with this index defines.
    pub(super) fn tests(&self, file: usize) -> &[Definition] {
        let TestFile { path, tests, .. } = &self.files[file];
        tests.get_or_init(|| {
            let all = self.read(path).and_then(|bytes| definitions(path, &bytes));
            let mut all = all.unwrap_or_default();
            all.retain(|one| one.state != TestState::NotATest);
            all
        })
    }

    /// The functions that start suites in the file's package, if `test` is a suite's method or a
    /// subtest of one.
    pub(super) fn suite_starts(&self, index: usize, test: &Definition) -> Option<&SuiteStarts> {
        let file = &self.files[index];
        let find_starts = file.naming.packages()?.suite_starts;
        let outermost = test.scope.outwards().last()?;
        let functions = file.functions.get_or_init(|| {
            let functions = self.tests(index).iter().filter(|test| test.scope.is_empty());
            functions.map(|test| test.name.clone()).collect()
        });
        let package =
            self.packages.get(&file.package_key()).filter(|_| !functions.contains(outermost))?;
        Some(package.starts.get_or_init(|| {
            let sources = package.files.iter().filter_map(|path| self.read(path));
            sources.flat_map(|source| find_starts(&source)).collect()
        }))
    }

    /// A path from a report, made relative to the checkout. One from another machine is cut to its
    /// longest suffix that exists here.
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

    /// The whole path by which reports know `file`: its own, or that of its package.
    pub(super) fn reported_path<'f>(&'f self, file: &'f TestFile) -> &'f str {
        let Some((packages, package)) =
            file.naming.packages().zip(self.packages.get(&file.package_key()))
        else {
            return file.path.as_str();
        };
        let read = |path: &RepoPath| {
            String::from_utf8_lossy(&self.read(path).unwrap_or_default()).into_owned()
        };
        package.path.get_or_init(|| (packages.path)(&file.path.parent(), &read))
    }
}
