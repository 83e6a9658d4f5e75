//! Whether what a criterion cites is really there.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use accord_formats::RepoPath;
use accord_formats::source::{self, Catalog, Definition, MAX_SOURCE_BYTES, TestState};
use accord_formats::spec::Evidence;

use crate::findings::some_of;
use crate::parallel::{self, lock};
use crate::{Code, Content, GateInput, ReadError, Snapshot, Target};

/// Why a piece of evidence does not count.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub(crate) code: Code,
    /// Continues "AC-001 cites `x`, …".
    pub(crate) reason: String,
    pub(crate) help: String,
}

fn flaw<T>(code: Code, reason: impl Into<String>, help: impl Into<String>) -> Result<T, Flaw> {
    Err(Flaw { code, reason: reason.into(), help: help.into() })
}

/// A larger file is not read to see whether it is blank.
const MAX_BLANK_BYTES: u64 = 4096;
/// Finding tests takes many times a file's size, so larger files are not read side by side.
const MAX_PARALLEL_BYTES: usize = 1024 * 1024;

/// What can be run of evidence that is really there; nothing, for a file.
pub(crate) type Resolution = Result<Option<Target>, Flaw>;
type Definitions = Result<Arc<Catalog>, Flaw>;

/// Every test of the tree.
struct AllTests {
    tests: Catalog,
    /// Each file, with the place in `tests` at which its own end.
    files: Vec<(RepoPath, usize)>,
}

pub(crate) struct Resolver<'a> {
    case: &'a GateInput<'a>,
    snapshot: &'a dyn Snapshot,
    files: Mutex<HashMap<RepoPath, Definitions>>,
    /// Held while a large file is searched for tests.
    large_file: Mutex<()>,
    /// Only evidence with no path needs it.
    tests: OnceLock<Result<AllTests, ReadError>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(case: &'a GateInput<'a>, snapshot: &'a dyn Snapshot) -> Self {
        Self {
            case,
            snapshot,
            files: Mutex::default(),
            large_file: Mutex::default(),
            tests: OnceLock::new(),
        }
    }

    pub(crate) fn resolve(&self, evidence: &Evidence) -> Result<Resolution, ReadError> {
        Ok(match evidence {
            Evidence::Test { path, name } => {
                self.definitions(path)?.and_then(|all| test_in(path, &all, name))
            }
            Evidence::Name(name) => self.bare_name(name)?,
            Evidence::File(path) => self.file(path)?,
            Evidence::Check(name) if self.case.policy.checks.contains_key(name) => {
                Ok(Some(Target::Check(name.clone())))
            }
            Evidence::Check(name) => flaw(
                Code::EvidenceNotFound,
                "but the protected branch's accord.toml defines no such check",
                format!(
                    "add `[checks.{name}]` with its `command`, and have a person run `accord \
                     allow accord.toml --reason …`"
                ),
            ),
            Evidence::Manual(_) => flaw(
                Code::EvidenceInvalid,
                "which nothing can check",
                "cite a test, a file or a check",
            ),
            Evidence::Outside(_) => flaw(
                Code::EvidenceInvalid,
                "which is outside the repository",
                "give a path from the repository's root",
            ),
        })
    }

    fn file(&self, path: &RepoPath) -> Result<Resolution, ReadError> {
        if self.case.layout.is_document(path) {
            let reason = "which says what is wanted and shows nothing of what was done";
            return Ok(flaw(
                Code::EvidenceInvalid,
                reason,
                "cite the test or the file that delivers it",
            ));
        }
        Ok(match self.snapshot.read(path, MAX_BLANK_BYTES)? {
            Some(Content::Bytes(bytes)) if bytes.trim_ascii().is_empty() => flaw(
                Code::EvidenceInvalid,
                "which is an empty file",
                "cite the test or the file that delivers it",
            ),
            Some(Content::Bytes(_) | Content::TooLarge(_)) => self.some_test_runs(path)?,
            other => unreadable(other),
        })
    }

    /// Leaving out a test's name must not get a stub accepted.
    fn some_test_runs(&self, path: &RepoPath) -> Result<Resolution, ReadError> {
        if !source::has_test_finder(path) || !is_test_file(path) {
            return Ok(Ok(None));
        }
        let Ok(all) = self.definitions(path)? else { return Ok(Ok(None)) };
        let tests = all.iter().filter(|test| test.state != TestState::NotATest);
        let best = tests.min_by_key(|test| test.state != TestState::Runs);
        Ok(best.map_or(Ok(None), |test| {
            runs(path, test).map(|_| None).map_err(|flaw| {
                let reason =
                    format!("where no test counts: it has `{}`, {}", test.name, flaw.reason);
                Flaw { reason, ..flaw }
            })
        }))
    }

    pub(crate) fn definitions(&self, path: &RepoPath) -> Result<Definitions, ReadError> {
        if let Some(known) = lock(&self.files).get(path) {
            return Ok(known.clone());
        }
        Ok(match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => {
                let _turn = self.turn_for(&bytes);
                // Another thread may have read the same file while this one waited.
                if let Some(known) = lock(&self.files).get(path) {
                    return Ok(known.clone());
                }
                let found =
                    source::definitions(path, &bytes).map(Catalog::new).map(Arc::new).map_or_else(
                        || {
                            let help = "cite the file alone, or a `check:NAME` that runs the test";
                            flaw(
                                Code::EvidenceInvalid,
                                "but accord cannot find tests in this kind of file",
                                help,
                            )
                        },
                        Ok,
                    );
                lock(&self.files).insert(path.clone(), found.clone());
                found
            }
            other => unreadable(other),
        })
    }

    fn turn_for(&self, source: &[u8]) -> Option<MutexGuard<'_, ()>> {
        (source.len() > MAX_PARALLEL_BYTES).then(|| lock(&self.large_file))
    }

    fn bare_name(&self, name: &str) -> Result<Resolution, ReadError> {
        let AllTests { tests, files } = self.all_tests()?;
        let with_path = |at: usize| {
            let (path, _) = files.get(files.partition_point(|(_, end)| *end <= at))?;
            Some((path, &tests[at])).filter(|(path, test)| is_about(path, test, name))
        };
        let mut matches: Vec<_> = tests.answering(name).into_iter().filter_map(with_path).collect();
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
                Some(path) if self.snapshot.has(&path)? => self.file(&path)?,
                _ => flaw(
                    Code::EvidenceNotFound,
                    "but no test or file has that name",
                    "cite a test as `path::name`; put a name that has a comma in backticks",
                ),
            },
            [(first, _), ..] if matches.iter().all(|(path, _)| *path == first) => {
                chosen(first, matches.iter().map(|(_, test)| *test).collect(), name)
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
        paths.retain(source::has_test_finder);
        let found = parallel::each(&paths, |path| {
            Ok::<_, ReadError>(match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
                Some(Content::Bytes(bytes)) if source::may_define_tests(path, &bytes) => {
                    let _turn = self.turn_for(&bytes);
                    let mut all = source::definitions(path, &bytes).unwrap_or_default();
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

/// A source file is evidence for its code, whatever tests it also holds.
fn is_test_file(path: &RepoPath) -> bool {
    let path = path.as_str().to_lowercase();
    path.split(['/', '.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "spec"))
}

fn unreadable<T>(content: Option<Content>) -> Result<T, Flaw> {
    match content {
        None => flaw(
            Code::EvidenceNotFound,
            "but there is no such file",
            "give the path from the repository's root, and commit the file",
        ),
        Some(Content::Link) => flaw(
            Code::EvidenceInvalid,
            "which is a link or lies in a submodule",
            "cite a file of this repository by its real path",
        ),
        Some(_) => flaw(
            Code::EvidenceInvalid,
            "but the file is larger than 16 MiB",
            "move the test to a smaller file",
        ),
    }
}

fn is_test(definition: &&Definition) -> bool {
    definition.state != TestState::NotATest
}

/// False if `cited` puts the test in a class or suite that it is not in. A capital letter tells
/// those from the modules that lead to its file.
fn is_about(path: &RepoPath, test: &Definition, cited: &str) -> bool {
    let modules = test.modules_in(cited).unwrap_or_default();
    modules
        .rsplit([':', '.'])
        .find(|part| !part.is_empty())
        .is_none_or(|last| !last.starts_with(char::is_uppercase) || path.as_str().contains(last))
}

fn test_in(path: &RepoPath, all: &Catalog, name: &str) -> Resolution {
    let answering = all.answering(name).into_iter().map(|at| &all[at]);
    let mut matches: Vec<_> = answering.filter(|test| is_about(path, test, name)).collect();
    if matches.is_empty() {
        matches.extend(all.spelled(name).into_iter().map(|at| &all[at]));
    }
    if !matches.is_empty() {
        return chosen(path, matches, name);
    }
    // Of many tests only a few are shown, so a name is written out only then.
    let tests = all.iter().filter(is_test);
    let tests: Vec<_> = tests.map(|test| fmt::from_fn(|f| write!(f, "`{}`", test.name))).collect();
    let help = if tests.is_empty() {
        "write the test; this file has none".into()
    } else {
        format!("the file's tests are {}", some_of(&tests))
    };
    flaw(Code::EvidenceNotFound, "but that file defines no such test", help)
}

/// What `name` means, of the definitions in `path` that it fits.
fn chosen(path: &RepoPath, mut matches: Vec<&Definition>, name: &str) -> Resolution {
    // `Card.test_pays` is the one in `Card`, though `Card` could also be a module's name.
    let unexplained = |test: &&Definition| test.modules_in(name).map(str::len);
    let least = matches.iter().map(unexplained).min();
    matches.retain(|test| Some(unexplained(test)) == least);
    if matches.iter().any(is_test) {
        matches.retain(is_test);
    }
    if matches.len() > 1 && matches.iter().any(|test| test.full_name() == name) {
        matches.retain(|test| test.full_name() == name);
    }
    match matches[..] {
        [only] => runs(path, only),
        // One name twice in one scope, as for two platforms. Either may be the one that is run.
        [first, ..] if matches.iter().all(|test| test.scope == first.scope) || !is_test(&first) => {
            let worst = matches.iter().find(|test| test.state != TestState::Runs);
            runs(path, worst.unwrap_or(&first)).map_err(|mut flaw| {
                if matches.iter().any(|test| test.state == TestState::Runs) {
                    flaw.help = format!(
                        "{} tests here have this name, and each must count: mend, rename or remove \
                         the one that does not",
                        matches.len()
                    );
                }
                flaw
            })
        }
        _ => ambiguous(&Vec::from_iter(matches.iter().map(|test| (path, *test)))),
    }
}

fn ambiguous(matches: &[(&RepoPath, &Definition)]) -> Resolution {
    let names: Vec<_> = (matches.iter())
        .map(|(path, test)| fmt::from_fn(move |f| write!(f, "{path}::{}", test.full_name())))
        .collect();
    flaw(
        Code::EvidenceAmbiguous,
        format!("which fits {} tests", names.len()),
        format!("cite one of {}", some_of(&names)),
    )
}

fn runs(path: &RepoPath, test: &Definition) -> Resolution {
    match test.state {
        TestState::Runs => Ok(Some(Target::Test {
            path: path.clone(),
            scope: test.scope.to_vec(),
            name: test.name.clone(),
        })),
        TestState::NotATest => flaw(
            Code::NotATest,
            "which is a function but not a test",
            "mark or name it as a test, or cite a test that calls it",
        ),
        TestState::Skipped => flaw(
            Code::TestSkipped,
            "which is ignored, skipped or expected to fail",
            "let the test run, and make it pass",
        ),
        TestState::Hollow => flaw(
            Code::TestHollow,
            "which is hollow: it is empty, a stub, or asserts only constants",
            "make the test run the code and check the result",
        ),
    }
}
