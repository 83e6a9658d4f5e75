//! Whether what a criterion cites is really there.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_formats::source::{self, Definition, MAX_SOURCE_BYTES, TestState};
use accord_formats::spec::Evidence;

use crate::finding::some_of;
use crate::parallel::{self, lock};
use crate::{Case, Code, Content, ReadError, Snapshot, Target};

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

/// What can be run of evidence that is really there; nothing, for a file.
pub(crate) type Resolution = Result<Option<Target>, Flaw>;
type TestsByName = HashMap<String, Vec<(RepoPath, Definition)>>;
type Definitions = Result<Arc<[Definition]>, Flaw>;

pub(crate) struct Resolver<'a> {
    case: &'a Case<'a>,
    snapshot: &'a dyn Snapshot,
    files: Mutex<HashMap<RepoPath, Definitions>>,
    /// Every test of the tree by its name; only evidence with no path needs it.
    tests: OnceLock<Result<TestsByName, ReadError>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(case: &'a Case<'a>, snapshot: &'a dyn Snapshot) -> Self {
        Self { case, snapshot, files: Mutex::default(), tests: OnceLock::new() }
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
        let found = match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
            Some(Content::Bytes(bytes)) => {
                source::definitions(path, &bytes).map(Arc::from).map_or_else(
                    || {
                        let help = "cite the file alone, or a `check:NAME` that runs the test";
                        flaw(
                            Code::EvidenceInvalid,
                            "but accord cannot find tests in this kind of file",
                            help,
                        )
                    },
                    Ok,
                )
            }
            other => unreadable(other),
        };
        lock(&self.files).insert(path.clone(), found.clone());
        Ok(found)
    }

    fn bare_name(&self, name: &str) -> Result<Resolution, ReadError> {
        let tests = self.all_tests()?;
        // The test's own name is the whole of what is cited, or its end.
        let own_names = name
            .char_indices()
            .map(|(at, _)| &name[at..])
            .chain(name.split('[').next().filter(|n| *n != name));
        let candidates = own_names.filter_map(|own| tests.get(own)).flatten();
        let mut matches: Vec<_> = candidates.filter(|(_, test)| test.answers_to(name)).collect();
        // `lockout::tests::locks` says which file is meant.
        let in_named_module = |(path, _): &&(RepoPath, Definition)| {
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
            [(first, _), ..] if matches.iter().all(|(path, _)| path == first) => {
                let tests: Vec<Definition> = matches.iter().map(|(_, test)| test.clone()).collect();
                test_in(first, &tests, name)
            }
            _ => ambiguous(matches.iter().map(|(path, test)| (path, test))),
        })
    }

    fn all_tests(&self) -> Result<&TestsByName, ReadError> {
        let tests = self.tests.get_or_init(|| self.find_all_tests());
        tests.as_ref().map_err(|error| ReadError(error.0.clone()))
    }

    fn find_all_tests(&self) -> Result<TestsByName, ReadError> {
        let marks = ["test", "Test", "it(", "it.", "quickcheck"].map(memchr::memmem::Finder::new);
        let mut paths = self.snapshot.list(&RepoPath::default())?;
        paths.retain(source::has_test_finder);
        let found = parallel::each(&paths, |path| {
            Ok::<_, ReadError>(match self.snapshot.read(path, MAX_SOURCE_BYTES)? {
                Some(Content::Bytes(bytes)) if marks.iter().any(|it| it.find(&bytes).is_some()) => {
                    let mut all = source::definitions(path, &bytes).unwrap_or_default();
                    all.retain(|test| test.state != TestState::NotATest);
                    all
                }
                _ => Vec::new(),
            })
        })?;
        let mut tests = TestsByName::new();
        for (path, found) in paths.iter().zip(found) {
            for test in found {
                tests.entry(test.name.clone()).or_default().push((path.clone(), test));
            }
        }
        Ok(tests)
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

fn test_in(path: &RepoPath, all: &[Definition], name: &str) -> Resolution {
    let is_test = |definition: &&Definition| definition.state != TestState::NotATest;
    let mut matches: Vec<&Definition> = all.iter().filter(|one| one.answers_to(name)).collect();
    if matches.is_empty() {
        matches.extend(all.iter().filter(|one| one.is_spelled(name)));
    }
    if matches.iter().any(is_test) {
        matches.retain(is_test);
    }
    if matches.len() > 1 && matches.iter().any(|test| test.full_name() == name) {
        matches.retain(|test| test.full_name() == name);
    }
    match matches[..] {
        [] => {
            let tests: Vec<String> =
                all.iter().filter(is_test).map(|test| format!("`{}`", test.name)).collect();
            let help = if tests.is_empty() {
                "write the test; this file has none".into()
            } else {
                format!("the file's tests are {}", some_of(&tests))
            };
            flaw(Code::EvidenceNotFound, "but that file defines no such test", help)
        }
        // One name twice in one scope is a test written for two platforms.
        [first, ..] if matches.iter().all(|test| test.scope == first.scope) || !is_test(&first) => {
            runs(path, matches.iter().find(|test| test.state == TestState::Runs).unwrap_or(&first))
        }
        _ => ambiguous(matches.iter().map(|test| (path, *test))),
    }
}

fn ambiguous<'a>(matches: impl Iterator<Item = (&'a RepoPath, &'a Definition)>) -> Resolution {
    let names: Vec<String> =
        matches.map(|(path, test)| format!("{path}::{}", test.full_name())).collect();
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
            scope: test.scope.clone(),
            name: test.name.clone(),
        })),
        TestState::NotATest => flaw(
            Code::NotATest,
            "which is a function but not a test",
            "mark or name it as a test, or cite a test that calls it",
        ),
        TestState::Skipped => flaw(
            Code::TestSkipped,
            "which is ignored or skipped, so it never runs",
            "let the test run, and make it pass",
        ),
        TestState::Hollow => flaw(
            Code::TestHollow,
            "which is hollow: it is empty, a stub, or asserts only constants",
            "make the test run the code and check the result",
        ),
    }
}
