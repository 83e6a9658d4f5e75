//! Picks the one test that a cited name means.

use std::fmt;

use accord_formats::RepoPath;
use accord_source::{Catalog, Definition, TestState};

use super::problem::{Resolution, reject};
use super::test_run::Target;
use crate::findings::{Code, short_list};

fn is_test(definition: &&Definition) -> bool {
    definition.state != TestState::NotATest
}

/// False if `cited` puts the test in a class or suite that it is not in. A capital letter tells
/// those from the modules that lead to its file.
pub(super) fn fits_scope(path: &RepoPath, test: &Definition, cited: &str) -> bool {
    let modules = test.modules_in(cited).unwrap_or_default();
    modules
        .rsplit([':', '.'])
        .find(|part| !part.is_empty())
        .is_none_or(|last| !last.starts_with(char::is_uppercase) || path.as_str().contains(last))
}

/// Resolves `name` among the definitions of the file at `path`.
pub(super) fn resolve_test(path: &RepoPath, all: &Catalog, name: &str) -> Resolution {
    let named = all.cited_as(name).into_iter().map(|at| &all[at]);
    let mut matches: Vec<_> = named.filter(|test| fits_scope(path, test, name)).collect();
    if matches.is_empty() {
        matches.extend(all.reported_as(name).into_iter().map(|at| &all[at]));
    }
    if !matches.is_empty() {
        return choose_test(path, matches, name);
    }
    // Only the first few names are shown, so they are formatted lazily.
    let tests = all.iter().filter(is_test);
    let tests: Vec<_> = tests.map(|test| fmt::from_fn(|f| write!(f, "`{}`", test.name))).collect();
    let help = if tests.is_empty() {
        "write the test; this file has none".into()
    } else {
        format!("the file's tests are {}", short_list(&tests))
    };
    reject(Code::EvidenceNotFound, "but that file defines no such test", help)
}

/// Narrows `matches`, the definitions in `path` that fit `name`, down to one.
pub(super) fn choose_test(
    path: &RepoPath,
    mut matches: Vec<&Definition>,
    name: &str,
) -> Resolution {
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
        [only] => runnable(path, only),
        // One name twice in one scope, as for two platforms. Either may be the one that is run.
        [first, ..] if matches.iter().all(|test| test.scope == first.scope) || !is_test(&first) => {
            let worst = matches.iter().find(|test| test.state != TestState::Runs);
            runnable(path, worst.unwrap_or(&first)).map_err(|mut problem| {
                if matches.iter().any(|test| test.state == TestState::Runs) {
                    problem.help = format!(
                        "{} tests here have this name, and each must count: fix, rename or remove \
                         the one that does not",
                        matches.len()
                    );
                }
                problem
            })
        }
        _ => ambiguous(&Vec::from_iter(matches.iter().map(|test| (path, *test)))),
    }
}

/// The problem with a name that fits all of `matches`.
pub(super) fn ambiguous(matches: &[(&RepoPath, &Definition)]) -> Resolution {
    let names: Vec<_> = (matches.iter())
        .map(|(path, test)| fmt::from_fn(move |f| write!(f, "{path}::{}", test.full_name())))
        .collect();
    reject(
        Code::EvidenceAmbiguous,
        format!("which fits {} tests", names.len()),
        format!("cite one of {}", short_list(&names)),
    )
}

/// The test as something to run, unless no runner would run it or it checks nothing.
pub(super) fn runnable(path: &RepoPath, test: &Definition) -> Resolution {
    match test.state {
        TestState::Runs => Ok(Some(Target::Test {
            path: path.clone(),
            scope: test.scope.to_vec(),
            name: test.name.clone(),
        })),
        TestState::NotATest => reject(
            Code::NotATest,
            "which is a function but not a test",
            "mark or name it as a test, or cite a test that calls it",
        ),
        TestState::Skipped => reject(
            Code::TestSkipped,
            "which is ignored, skipped or expected to fail",
            "let the test run, and make it pass",
        ),
        TestState::Hollow => reject(
            Code::TestHollow,
            "which is hollow: it is empty, a stub, or asserts only constants",
            "make the test run the code and check the result",
        ),
    }
}
