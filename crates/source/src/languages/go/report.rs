//! The reports of `go test -json`, gotestsum and go-junit-report, which name a test's package and
//! not its file.

use std::collections::HashSet;
use std::ops::Range;

use super::finder::{SYNTAX, is_test_file};
use crate::descriptor::Read;
use crate::descriptor::report::{
    Case, Fit, Location, Packages, ReportNaming, SuiteStarts, Test, Unseen, split_at_all,
};
use crate::finder::TestState;
use crate::lexer::{TokenKind, Tokens};
use crate::path::RepoPath;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let whole = test.titles().join("/");
        // `#01` tells apart subtests with one name.
        let numbered = case.name.rsplit_once('#').filter(|(_, it)| it.parse::<u32>().is_ok());
        let mut names = [case.name].into_iter().chain(numbered.map(|(name, _)| name));
        let before = names.find_map(|name| name.strip_suffix(&whole))?;
        let Some(starts) = test.suite_starts else {
            return before.is_empty().then_some(Fit::Exact);
        };
        // A method of a suite runs as a subtest of the function that starts the suite.
        let function = before.strip_suffix('/')?.split('/').next()?;
        let suite = test.definition.scope.outwards().last()?;
        let is_started = starts.get(function).is_some_and(|names| {
            ["", "new"].iter().any(|new| names.contains(&format!("{new}{suite}").to_lowercase()))
        });
        Some(if is_started { Fit::Exact } else { Fit::Method })
    }

    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        // The suite has the import path, and the class often only its end.
        let suite = case.suites.last().filter(|name| !name.is_empty());
        visit(Location::Module(suite.map_or(case.class, String::as_str)));
    }

    fn is_whole_file(&self, case: &Case<'_>, _: &RepoPath) -> bool {
        case.name == "TestMain" || case.name.starts_with('[')
    }

    fn is_lookalike(&self, file: &RepoPath, _: &HashSet<&str>) -> bool {
        is_test_file(file)
    }

    fn titles_in(&self, cited: &str) -> Vec<String> {
        split_at_all(&cited.replace(' ', "_"), &["::", "/"])
    }

    fn state_of_unseen(&self, unseen: &Unseen<'_>) -> Option<TestState> {
        let is_example = unseen.name.starts_with("Example")
            && unseen.defined.iter().any(|it| it.name == unseen.name)
            && unseen.has_any(&["Output:", "output:"]);
        let may_exist = is_test_file(unseen.path) && (is_example || may_be_subtest(unseen));
        may_exist
            .then(|| unseen.state_by(|test| unseen.is_within(test) || test.name == unseen.name))
    }

    fn module_name(&self, path: &str) -> Option<String> {
        Some(path.to_owned())
    }

    fn packages(&self) -> Option<Packages> {
        Some(Packages { path: import_path, suite_starts })
    }

    fn subtest_separator(&self) -> Option<char> {
        Some('/')
    }
}

/// Whether the cited test function may start a subtest of this name.
fn may_be_subtest(unseen: &Unseen<'_>) -> bool {
    let Some(function) = unseen.scope.first() else { return false };
    let tokens = &Tokens::new(unseen.source, &SYNTAX);
    let is_it = |&at: &usize| tokens.is(at, "func") && tokens.is(at + 1, function);
    let Some(func) = tokens.outermost(tokens.all()).find(is_it) else { return false };
    let body = tokens.inside(tokens.after(func + 2));
    let calls = || body.clone().filter(|&at| tokens.is(at + 1, "("));
    let first_argument =
        |call: usize| tokens.split(tokens.inside(call + 1), ",").into_iter().next();
    let runs = calls().filter(|&at| tokens.is(at, "Run")).filter_map(first_argument);
    let computed = Vec::from_iter(runs.filter(|name| tokens.code(name.clone()) != "\"\""));
    // The value of another field than the one that names the cases is none of their names.
    let names_cases =
        |field: String| computed.iter().any(|it| tokens.code(it.clone()).ends_with(&field));
    let is_written = |at: usize| {
        tokens.literal(at).is_some_and(|it| it.replace(' ', "_") == unseen.name)
            && (!tokens.is_before(at, 1, ":")
                || at.checked_sub(2).and_then(|at| tokens.word(at)).is_none_or(names_cases))
    };
    let has_known_cases = unseen.tests().any(|it| it.scope.outwards().last() == Some(function));
    let is_built = |name: &Range<usize>| tokens.code(name.clone()).contains(['(', '+']);
    let hands_over = |at: usize| {
        !tokens.is(at - 1, ".") && first_argument(at).is_some_and(|it| tokens.code(it) == "t")
    };
    let may_be_named = !has_known_cases || tokens.all().any(is_written);
    computed.iter().any(is_built)
        || (may_be_named && (!computed.is_empty() || calls().any(hands_over)))
}

/// The import path of the package in `folder`; with no `go.mod`, the folder itself.
fn import_path(folder: &RepoPath, read: Read<'_>) -> String {
    let in_module = |top: RepoPath| {
        let manifest = read(&top.join("go.mod"));
        let line = manifest.lines().find_map(|line| line.trim().strip_prefix("module"))?;
        let module = line.split_whitespace().next()?.trim_matches('"');
        let parts = [module].into_iter().chain(folder.parts().skip(top.parts().count()));
        Some(Vec::from_iter(parts).join("/"))
    };
    folder.upwards().find_map(in_module).unwrap_or_else(|| folder.to_string())
}

/// Each test function that calls a `Run`, with the names that it mentions, in lower case. A suite's
/// methods are reported under the function that starts the suite, and not under their type.
fn suite_starts(source: &[u8]) -> SuiteStarts {
    let tokens = &Tokens::new(source, &SYNTAX);
    let start = |func: usize| {
        let name = tokens.word(func + 1).filter(|name| name.starts_with("Test"))?;
        let words = || tokens.iter(tokens.inside(tokens.after(func + 2)));
        words().find(|word| word.text.starts_with(b"Run"))?;
        let mut names = HashSet::new();
        for word in words().filter(|word| word.kind == TokenKind::Word) {
            names.insert(word.string().to_lowercase());
        }
        Some((name, names))
    };
    tokens.outermost(tokens.all()).filter(|&at| tokens.is(at, "func")).filter_map(start).collect()
}
