//! Looks up cited evidence in a snapshot.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::spec::{Evidence, FeatureFile};
use accord_parallel::{self as parallel, lock};
use accord_source::{Catalog, Definition, MAX_SOURCE_BYTES, TestState, has_test_finder};

use super::problem::{EvidenceProblem, Resolution, reject};
use super::project_command::read_or_empty;
use super::test_lookup::{ambiguous, choose_test, fits_scope, resolve_test, runnable};
use super::test_run::Target;
use super::unseen::{resolve_scenario, resolve_unseen};
use crate::documents::{Content, Layout, ReadError, Snapshot};
use crate::findings::Code;

/// A larger file is not read to see whether it is blank.
const MAX_BLANK_BYTES: u64 = 4096;
/// Finding tests takes many times a file's size in memory, so larger files take turns.
const MAX_PARALLEL_BYTES: usize = 1024 * 1024;

/// The tests and functions that a file defines.
type Definitions = Result<Arc<Catalog>, EvidenceProblem>;

/// Every test of a snapshot.
struct AllTests {
    tests: Catalog,
    /// Each file, with the index in `tests` at which its tests end.
    files: Vec<(RepoPath, usize)>,
}

/// Says whether cited evidence exists in one snapshot. It parses each source file only once.
pub(crate) struct Resolver<'a> {
    policy: &'a Config,
    layout: &'a Layout,
    snapshot: &'a dyn Snapshot,
    files: Mutex<HashMap<RepoPath, Definitions>>,
    /// Held while a large file is searched for tests.
    large_file: Mutex<()>,
    /// Filled only if a test is cited with no path.
    tests: OnceLock<Result<AllTests, ReadError>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(policy: &'a Config, layout: &'a Layout, snapshot: &'a dyn Snapshot) -> Self {
        Self {
            policy,
            layout,
            snapshot,
            files: Mutex::default(),
            large_file: Mutex::default(),
            tests: OnceLock::new(),
        }
    }

    /// What `evidence` refers to in the snapshot, or why it does not count.
    pub(crate) fn resolve(&self, evidence: &Evidence) -> Result<Resolution, ReadError> {
        Ok(match evidence {
            Evidence::Test { path, name } => self.resolve_in_file(path, name)?,
            Evidence::Case(name) if name.is_empty() => reject(
                Code::EvidenceInvalid,
                "which names no case",
                "put the test's name, as the JUnit report has it, after `junit:`",
            ),
            Evidence::Case(name) => Ok(Some(Target::Case { path: None, name: name.clone() })),
            Evidence::Name(name) => self.resolve_name(name)?,
            Evidence::File(path) => self.resolve_file(path)?,
            Evidence::Check(name) if self.policy.checks.contains_key(name) => {
                Ok(Some(Target::Check(name.clone())))
            }
            Evidence::Check(name) => reject(
                Code::EvidenceNotFound,
                "but the protected branch's accord.toml defines no such check",
                format!(
                    "add `[checks.{name}]` with its `command`, and have a person run `accord \
                     allow accord.toml --reason …`"
                ),
            ),
            Evidence::Manual(_) => reject(
                Code::EvidenceInvalid,
                "which nothing can check",
                "cite a test, a file or a check",
            ),
            Evidence::Outside(_) => reject(
                Code::EvidenceInvalid,
                "which is outside the repository",
                "give a path from the repository's root",
            ),
        })
    }

    fn resolve_in_file(&self, path: &RepoPath, name: &str) -> Result<Resolution, ReadError> {
        let source = || {
            Ok::<_, ReadError>(match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
                Some(Content::Bytes(bytes)) => Ok(bytes),
                other => unreadable(other),
            })
        };
        if FeatureFile::is_at(path) {
            return Ok(source()?.and_then(|source| resolve_scenario(path, &source, name)));
        }
        let all = match self.definitions(path)? {
            Ok(all) => all,
            Err(problem) => return Ok(Err(problem)),
        };
        Ok(match resolve_test(path, &all, name) {
            Err(problem) if matches!(problem.code, Code::EvidenceNotFound | Code::NotATest) => {
                let read = &|path: &RepoPath| read_or_empty(self.snapshot, path);
                source()?.and_then(|source| {
                    resolve_unseen((path, &source), &all, name, read).unwrap_or(Err(problem))
                })
            }
            found => found,
        })
    }

    fn resolve_file(&self, path: &RepoPath) -> Result<Resolution, ReadError> {
        if self.layout.is_document(path) {
            let reason = "which says what is wanted and shows nothing of what was done";
            return Ok(reject(
                Code::EvidenceInvalid,
                reason,
                "cite the test or the file that delivers it",
            ));
        }
        Ok(match self.snapshot.read(path, MAX_BLANK_BYTES)? {
            Some(Content::Bytes(bytes)) if bytes.trim_ascii().is_empty() => reject(
                Code::EvidenceInvalid,
                "which is an empty file",
                "cite the test or the file that delivers it",
            ),
            Some(Content::Bytes(_) | Content::TooLarge(_)) => self.resolve_test_file(path)?,
            other => unreadable(other),
        })
    }

    /// A test file that is cited as a whole needs a test that runs. Otherwise, leaving out a test's
    /// name would get a stub accepted.
    fn resolve_test_file(&self, path: &RepoPath) -> Result<Resolution, ReadError> {
        if !has_test_finder(path) || !is_test_file(path) {
            return Ok(Ok(None));
        }
        let Ok(all) = self.definitions(path)? else { return Ok(Ok(None)) };
        let tests = all.iter().filter(|test| test.state != TestState::NotATest);
        let best = tests.min_by_key(|test| test.state != TestState::Runs);
        Ok(best.map_or(Ok(None), |test| {
            runnable(path, test).map(|_| None).map_err(|problem| {
                let reason =
                    format!("where no test counts: it has `{}`, {}", test.name, problem.reason);
                EvidenceProblem { reason, ..problem }
            })
        }))
    }

    /// What the source file at `path` defines.
    pub(crate) fn definitions(&self, path: &RepoPath) -> Result<Definitions, ReadError> {
        if let Some(known) = lock(&self.files).get(path) {
            return Ok(known.clone());
        }
        let bytes = match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => bytes,
            other => return Ok(unreadable(other)),
        };
        let _guard = self.lock_if_large(&bytes);
        // Another thread may have read the same file while this one waited.
        if let Some(known) = lock(&self.files).get(path) {
            return Ok(known.clone());
        }
        let found = match accord_source::definitions(path, &bytes) {
            Some(all) => Ok(Arc::new(Catalog::new(all))),
            None => reject(
                Code::EvidenceInvalid,
                "but accord cannot find tests in this kind of file",
                "cite the test as `junit:NAME`, or a `check:NAME` that runs it",
            ),
        };
        lock(&self.files).insert(path.clone(), found.clone());
        Ok(found)
    }

    fn lock_if_large(&self, source: &[u8]) -> Option<MutexGuard<'_, ()>> {
        (source.len() > MAX_PARALLEL_BYTES).then(|| lock(&self.large_file))
    }

    /// Resolves a name with no path, which may be a test in any file, or else a file.
    fn resolve_name(&self, name: &str) -> Result<Resolution, ReadError> {
        let AllTests { tests, files } = self.all_tests()?;
        let with_path = |at: usize| {
            let (path, _) = files.get(files.partition_point(|(_, end)| *end <= at))?;
            Some((path, &tests[at])).filter(|(path, test)| fits_scope(path, test, name))
        };
        let mut matches: Vec<_> = tests.cited_as(name).into_iter().filter_map(with_path).collect();
        // `lockout::tests::locks` says which file is meant.
        let in_named_module = |(path, _): &(&RepoPath, &Definition)| {
            let folder = path.parent();
            let module = if path.stem() == "mod" { folder.file_name() } else { path.stem() };
            name.rsplit([':', '.']).skip(1).any(|part| part == module)
        };
        if matches.iter().any(in_named_module) {
            matches.retain(in_named_module);
        }
        Ok(match matches[..] {
            [] => match RepoPath::parse(name) {
                Some(path) if self.snapshot.has(&path)? => self.resolve_file(&path)?,
                _ => reject(
                    Code::EvidenceNotFound,
                    "but no test or file has that name",
                    "cite a test as `path::name`; put a name that has a comma in backticks",
                ),
            },
            [(first, _), ..] if matches.iter().all(|(path, _)| *path == first) => {
                choose_test(first, matches.iter().map(|(_, test)| *test).collect(), name)
            }
            _ => ambiguous(&matches),
        })
    }

    fn all_tests(&self) -> Result<&AllTests, ReadError> {
        let tests = self.tests.get_or_init(|| self.find_all_tests());
        tests.as_ref().map_err(ReadError::clone)
    }

    fn find_all_tests(&self) -> Result<AllTests, ReadError> {
        let mut paths = self.snapshot.list(&RepoPath::default())?;
        paths.retain(has_test_finder);
        let found = parallel::each(&paths, |path| {
            Ok::<_, ReadError>(match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
                Some(Content::Bytes(bytes)) if accord_source::may_define_tests(path, &bytes) => {
                    let _guard = self.lock_if_large(&bytes);
                    let mut all = accord_source::definitions(path, &bytes).unwrap_or_default();
                    all.retain(|test| test.state != TestState::NotATest);
                    all.shrink_to_fit();
                    all
                }
                _ => Vec::new(),
            })
        })?;
        let mut tests = Vec::new();
        let mut files = Vec::new();
        for (path, found) in paths.iter().zip(found) {
            tests.extend(found);
            files.push((path.clone(), tests.len()));
        }
        Ok(AllTests { tests: Catalog::new(tests), files })
    }
}

/// Whether the path says that the file holds tests. Any other is evidence for its code.
fn is_test_file(path: &RepoPath) -> bool {
    let path = path.as_str().to_lowercase();
    path.split(['/', '.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "spec"))
}

/// The problem with a file that gave no bytes.
fn unreadable<T>(content: Option<Content>) -> Result<T, EvidenceProblem> {
    match content {
        None => reject(
            Code::EvidenceNotFound,
            "but there is no such file",
            "give the path from the repository's root, and commit the file",
        ),
        Some(Content::Link) => reject(
            Code::EvidenceInvalid,
            "which is a link or lies in a submodule",
            "cite a file of this repository by its real path",
        ),
        Some(_) => reject(
            Code::EvidenceInvalid,
            "but the file is larger than 16 MiB",
            "move the test to a smaller file",
        ),
    }
}
