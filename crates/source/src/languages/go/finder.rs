//! Finds Go tests, their named subtests, and the methods of suites.

use std::collections::HashSet;
use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::lexer::{Quote, Syntax, Tokens};
use crate::limits::MAX_DEPTH;
use crate::path::RepoPath;

pub(super) const SYNTAX: Syntax =
    Syntax { quotes: &[Quote::DOUBLE, Quote::SINGLE, Quote::verbatim("`")], ..Syntax::C_LIKE };

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::SemicolonOrLine,
    skips: &["t.Skip", "s.T().Skip", "suite.T().Skip"],
    failures: &["panic(", "t.Fatal(\"\")"],
    short_circuits: &[],
    early_returns: &["iftrue{return", "if(true){return"],
    idle_words: &["Equal", "fmt", "Helper", "Log", "Logf", "NoError", "Parallel", "Println"],
};

/// Whether `go test` builds a file of this name as a test.
pub(super) fn is_test_file(path: &RepoPath) -> bool {
    path.file_name().ends_with("_test.go")
}

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let in_test_file = is_test_file(file.path);
    let never_built = file
        .bytes
        .split(|byte| *byte == b'\n')
        .any(|line| line.trim_ascii() == b"//go:build ignore");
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
                true => HOLLOW.state_of(tokens, block.clone()),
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
    let is_field =
        |at: usize| tokens.is(at - 1, ":") && field.is_some() && tokens.word(at - 2) == field;
    // Where rows name that field, their other strings are data.
    let is_keyed = (block.start..run).any(is_field);
    // A table may still have some rows that name no field.
    let has_field = |row: usize| tokens.outermost(tokens.inside(row)).any(is_field);
    let opens = |&at: &usize| tokens.is(at, "{");
    let mut plain_rows = HashSet::new();
    for table in (block.start..run).filter(opens) {
        let rows = || tokens.outermost(tokens.inside(table)).filter(opens);
        if rows().any(has_field) {
            plain_rows.extend(rows().filter(|&row| !has_field(row)));
        }
    }
    let names_a_case = |&at: &usize| {
        is_field(at)
            || plain_rows.contains(&(at - 1))
            || (!is_keyed && (tokens.is(at - 1, "{") || tokens.is(at + 1, ":")))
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

/// The state of the function that is passed to the `Run` at `run`, within a test whose state is
/// `outer`.
fn state_of_run(tokens: &Tokens<'_>, run: usize, outer: TestState) -> TestState {
    match tokens.find(tokens.inside(run + 1), "{") {
        Some(at) if outer == TestState::Runs => HOLLOW.state_of(tokens, tokens.inside(at)),
        _ => outer,
    }
}
