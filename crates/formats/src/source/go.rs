//! Go tests and their named subtests.

use std::ops::Range;

use super::tokens::{TokenKind, Tokens};
use super::{Definition, TestState, body};
use crate::RepoPath;
use crate::text::MAX_DEPTH;

pub(super) fn find(tokens: &Tokens<'_>, path: &RepoPath, source: &[u8]) -> Vec<Definition> {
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
                true => body::judge(tokens, tokens.inside(block_at), true),
            };
        if state != TestState::NotATest {
            let block = tokens.inside(block_at);
            let subtests = subtests(tokens, block.clone(), &name, state);
            let named_by_table = table_cases(tokens, block, &name, state);
            // A parent is only as good as its subtests, unless it checks something itself.
            if let Some(first) = subtests.first()
                && subtests.iter().all(|subtest| subtest.state != TestState::Runs)
                && only_starts_subtests(tokens, tokens.inside(block_at))
            {
                state = first.state;
            }
            found.extend(subtests);
            found.extend(named_by_table);
        }
        found.push(Definition { scope: Vec::new(), name, state });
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
) -> Vec<Definition> {
    let is_run = |&at: &usize| {
        tokens.is(at, "Run") && tokens.is(at + 1, "(") && tokens.word(at + 2).is_some()
    };
    let Some(run) = block.clone().find(is_run) else { return Vec::new() };
    let state = match tokens.outermost(tokens.inside(run + 1)).find(|&at| tokens.is(at, "{")) {
        Some(at) if state == TestState::Runs => body::judge(tokens, tokens.inside(at), true),
        _ => state,
    };
    let field = tokens.word(run + 4).filter(|_| tokens.is(run + 3, "."));
    let names_a_case = |&at: &usize| {
        tokens.is(at - 1, "{")
            || tokens.is(at + 1, ":")
            || (tokens.is(at - 1, ":") && field.is_some() && tokens.word(at - 2) == field)
    };
    (block.start..run)
        .filter(names_a_case)
        .filter_map(|at| tokens.get(at).filter(|token| token.kind == TokenKind::Literal))
        .map(|name| Definition {
            scope: super::scope([parent].into_iter()),
            name: name.string().replace(' ', "_"),
            state,
        })
        .collect()
}

/// `t.Run("name", func(t *testing.T) { … })`, which `go test` reports as `Parent/name`.
fn subtests(
    tokens: &Tokens<'_>,
    block: Range<usize>,
    parent: &String,
    state: TestState,
) -> Vec<Definition> {
    // The subtests that enclose the current token, each with where it ends.
    let (mut found, mut open) = (Vec::new(), Vec::<(usize, Definition)>::new());
    for index in block.filter(|&index| tokens.is(index, "Run") && tokens.is(index + 1, "(")) {
        while open.pop_if(|(end, _)| *end <= index).is_some() {}
        let name = tokens.get(index + 2).filter(|name| name.kind == TokenKind::Literal);
        let Some(name) = name.filter(|_| open.len() < MAX_DEPTH) else { continue };
        let inherited = open.last().map_or(state, |(_, outer)| outer.state);
        let state = match tokens.outermost(tokens.inside(index + 1)).find(|&at| tokens.is(at, "{"))
        {
            Some(at) if inherited == TestState::Runs => {
                body::judge(tokens, tokens.inside(at), true)
            }
            _ => inherited,
        };
        let outer = open.iter().map(|(_, outer)| &outer.name);
        let scope = super::scope([parent].into_iter().chain(outer));
        let subtest = Definition { scope, name: name.string().replace(' ', "_"), state };
        found.push(subtest.clone());
        open.push((tokens.after(index + 1), subtest));
    }
    found
}
