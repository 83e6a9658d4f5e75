//! Go tests and their named subtests.

use std::ops::Range;

use super::hollow::{self, Ends};
use super::tokens::Tokens;
use super::{Definition, Found, TestState};
use crate::RepoPath;
use crate::text::MAX_DEPTH;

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
        if state != TestState::NotATest {
            let subtests = subtests(tokens, block.clone(), &name, state);
            let named_by_table = table_cases(tokens, block.clone(), &name, state);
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
        found.push(Found::new(Vec::new(), name, state, block));
    }
    found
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
    parent: &String,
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
        .map(|name| {
            Found::new(super::scope([parent].into_iter()), name.replace(' ', "_"), state, 0..0)
        })
        .collect()
}

/// `t.Run("name", func(t *testing.T) { … })`, which `go test` reports as `Parent/name`.
fn subtests(
    tokens: &Tokens<'_>,
    block: Range<usize>,
    parent: &String,
    state: TestState,
) -> Vec<Found> {
    // The subtests that enclose the current token, each with where it ends.
    let (mut found, mut open) = (Vec::new(), Vec::<(usize, Definition)>::new());
    for index in block.filter(|&index| tokens.is(index, "Run") && tokens.is(index + 1, "(")) {
        while open.pop_if(|(end, _)| *end <= index).is_some() {}
        let Some(name) = tokens.literal(index + 2).filter(|_| open.len() < MAX_DEPTH) else {
            continue;
        };
        let state =
            state_of_run(tokens, index, open.last().map_or(state, |(_, outer)| outer.state));
        let outer = open.iter().map(|(_, outer)| &outer.name);
        let scope = super::scope([parent].into_iter().chain(outer));
        let after_name = index + 3..tokens.inside(index + 1).end;
        let subtest = Found::new(scope, name.replace(' ', "_"), state, after_name);
        open.push((tokens.after(index + 1), subtest.definition.clone()));
        found.push(subtest);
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
