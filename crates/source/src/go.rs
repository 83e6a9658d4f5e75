//! Go tests, their named subtests, and the methods of suites.

use std::collections::HashSet;
use std::ops::Range;

use super::hollow::{self, Ends};
use super::languages::GO;
use super::tokens::{TokenKind, Tokens};
use super::{Found, Scope, TestState};
use crate::MAX_DEPTH;
use crate::RepoPath;

pub(super) fn find(tokens: &Tokens<'_>, path: &RepoPath, source: &[u8]) -> Vec<Found> {
    let in_test_file = path.file_name().ends_with("_test.go");
    let never_built =
        source.split(|byte| *byte == b'\n').any(|line| line.trim_ascii() == b"//go:build ignore");
    let mut found = Vec::new();
    for index in tokens.outermost(tokens.all()).filter(|&index| tokens.is(index, "func")) {
        let is_method = tokens.is(index + 1, "(");
        let name_at = if is_method { tokens.after(index + 1) } else { index + 1 };
        let Some(name) = tokens.word(name_at).filter(|_| tokens.is(name_at + 1, "(")) else {
            continue;
        };
        let block_at = tokens.after(name_at + 1);
        let block = tokens.inside(block_at);
        let named_as_test = ["Test", "Fuzz"]
            .iter()
            .filter_map(|prefix| name.strip_prefix(prefix))
            .any(|rest| !rest.starts_with(char::is_lowercase));
        let parameters = tokens.code(tokens.inside(name_at + 1));
        let takes_test = is_method || parameters.ends_with(".T") || parameters.ends_with(".F");
        let mut state =
            match in_test_file && named_as_test && takes_test && tokens.is(block_at, "{") {
                false => TestState::NotATest,
                true if never_built => TestState::Skipped,
                true => hollow::judge(tokens, block.clone(), Ends::SemicolonOrLine),
            };
        let receiver = receiver(tokens, index + 1).filter(|_| is_method);
        let scope = receiver.map(|name| Scope::default().inner(&name)).unwrap_or_default();
        if state != TestState::NotATest {
            let own = scope.inner(&name);
            let subtests = subtests(tokens, block.clone(), &own, state);
            let named_by_table = table_cases(tokens, block.clone(), &own, state);
            // A parent is only as good as its subtests, unless it checks something itself.
            if let Some(first) = subtests.first()
                && subtests.iter().all(|subtest| subtest.definition.state != TestState::Runs)
                && only_starts_subtests(tokens, block.clone())
            {
                state = first.definition.state;
            }
            found.extend(subtests);
            found.extend(named_by_table);
        }
        found.push(Found::new(scope, name, state, block));
    }
    found
}

/// The `Suite` of `(s *Suite)` or `(s Suite[T])`, which opens at `open`.
fn receiver(tokens: &Tokens<'_>, open: usize) -> Option<String> {
    tokens.outermost(tokens.inside(open)).filter_map(|at| tokens.word(at)).last()
}

/// Each test function that calls a `Run`, with the names that it mentions, in lower case. A suite's
/// methods are reported under the function that starts the suite, and not under their type.
pub fn go_suite_starts(source: &[u8]) -> Vec<(String, HashSet<String>)> {
    let tokens = &Tokens::new(source, &GO);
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

fn only_starts_subtests(tokens: &Tokens<'_>, block: Range<usize>) -> bool {
    tokens.outermost(block).all(|at| {
        tokens.get(at).is_some_and(|token| token.is_any(&["t", ".", "Run", "Parallel", "(", ";"]))
            && !(tokens.is(at, "Run") && tokens.word(at + 2).is_some())
    })
}

/// The subtests of `t.Run(c.name, …)`: each string that opens a row, is a key, or is its `name`.
fn table_cases(
    tokens: &Tokens<'_>,
    block: Range<usize>,
    parent: &Scope,
    state: TestState,
) -> Vec<Found> {
    let is_run = |&at: &usize| {
        tokens.is(at, "Run") && tokens.is(at + 1, "(") && tokens.word(at + 2).is_some()
    };
    let Some(run) = block.clone().find(is_run) else { return Vec::new() };
    let state = state_of_run(tokens, run, state);
    let field = tokens.word(run + 4).filter(|_| tokens.is(run + 3, "."));
    let names_a_case = |&at: &usize| {
        tokens.is(at - 1, "{")
            || tokens.is(at + 1, ":")
            || (tokens.is(at - 1, ":") && field.is_some() && tokens.word(at - 2) == field)
    };
    (block.start..run)
        .filter(names_a_case)
        .filter_map(|at| tokens.literal(at))
        .map(|name| Found::new(parent.clone(), name.replace(' ', "_"), state, 0..0))
        .collect()
}

/// `t.Run("name", func(t *testing.T) { … })`, which `go test` reports as `Parent/name`.
fn subtests(
    tokens: &Tokens<'_>,
    block: Range<usize>,
    parent: &Scope,
    state: TestState,
) -> Vec<Found> {
    // The subtests that enclose the current token, each with where it ends.
    let mut found = Vec::new();
    let mut open = Vec::<(usize, Scope, TestState)>::new();
    for index in block.filter(|&index| tokens.is(index, "Run") && tokens.is(index + 1, "(")) {
        while open.pop_if(|(end, ..)| *end <= index).is_some() {}
        let Some(name) = tokens.literal(index + 2).filter(|_| open.len() < MAX_DEPTH) else {
            continue;
        };
        let (scope, outer) =
            open.last().map_or((parent, state), |(_, scope, state)| (scope, *state));
        let scope = scope.clone();
        let name = name.replace(' ', "_");
        let state = state_of_run(tokens, index, outer);
        open.push((tokens.after(index + 1), scope.inner(&name), state));
        found.push(Found::new(scope, name, state, index + 3..tokens.inside(index + 1).end));
    }
    found
}

/// Of the function that the `Run` at `run` is given, within a test whose state is `outer`.
fn state_of_run(tokens: &Tokens<'_>, run: usize, outer: TestState) -> TestState {
    match tokens.find(tokens.inside(run + 1), "{") {
        Some(at) if outer == TestState::Runs => {
            hollow::judge(tokens, tokens.inside(at), Ends::SemicolonOrLine)
        }
        _ => outer,
    }
}
