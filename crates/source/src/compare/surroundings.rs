//! The code around the tests of a file: imports, constants, helpers and tables of cases.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::finder::Found;
use crate::lexer::{TokenKind, Tokens};

/// The statements of a file that are outside its tests.
#[derive(Default)]
pub(super) struct Surroundings {
    /// A hash of each, in order.
    statements: Vec<u64>,
    /// How many of them could alter a test: all but imports, brackets, and the heads of tests.
    setups: usize,
    /// For the first token of each test's body, the first token of its head: its decorators and
    /// signature.
    heads: HashMap<usize, usize>,
}

/// One statement as it is read.
#[derive(Default)]
struct Statement<'a> {
    start: usize,
    words: Vec<&'a [u8]>,
    has_name: bool,
    is_harmless: bool,
}

impl Surroundings {
    /// Reads the statements outside `found`. A test that has subtests counts among them, since it
    /// may hold their table.
    pub(super) fn of(tokens: &Tokens<'_>, found: &[Found]) -> Self {
        let tests = found.iter().filter(|test| test.is_test());
        let suites: HashSet<&[u8]> = tests
            .clone()
            .flat_map(|it| it.definition.scope.outwards())
            .map(str::as_bytes)
            .collect();
        let bodies: HashSet<usize> = tests.clone().map(|test| test.body.start).collect();
        let tests = tests.filter(|test| !suites.contains(test.definition.name.as_bytes()));
        let names: HashSet<&[u8]> = tests.clone().map(|it| it.definition.name.as_bytes()).collect();
        let ends: HashMap<usize, usize> = tests.map(|it| (it.body.start, it.body.end)).collect();

        let mut all = Self::default();
        let mut statement = Statement::default();
        let mut open = Vec::new();
        let mut at = 0;
        let mut is_import = false;
        let mut is_decorator = false;
        let mut lists = 0_usize;
        while let Some(token) = tokens.get(at) {
            if bodies.contains(&at) {
                all.heads.insert(at, statement.start);
            }
            if let Some(end) = ends.get(&at).filter(|end| **end > at) {
                at = *end;
                statement.is_harmless = true;
                continue;
            }
            let is_in_block = lists == 0 && open.last().is_none_or(|mark| *mark == b"{");
            // A brace on a line of its own belongs to the head above it.
            let starts_line = token.indent.is_some() && is_in_block && !token.is("{");
            let follows_end = tokens.is_before(at, 1, ";") || (token.is("}") && is_in_block);
            // An import may gain a name, so each of its words stands alone.
            if (starts_line && !is_decorator) || is_import || follows_end {
                all.push(std::mem::replace(
                    &mut statement,
                    Statement { start: at, ..Statement::default() },
                ));
            }
            if starts_line && (open.is_empty() || !is_import) {
                is_import = token.is_any(&[
                    "import",
                    "from",
                    "use",
                    "using",
                    "require",
                    "require_relative",
                ]) || (token.is("#") && tokens.is(at + 1, "include"));
                is_decorator = token.is_any(&["@", "#", "["]) && !is_import;
            }
            if token.is_any(&["(", "[", "{"]) {
                open.push(token.text);
                lists += usize::from(token.is("["));
            } else if token.is_any(&[")", "]", "}"]) && open.pop() == Some(b"[") {
                lists = lists.saturating_sub(1);
            }
            statement.has_name |= token.kind != TokenKind::Mark && !token.is("end");
            statement.is_harmless |=
                is_import || suites.contains(token.text) && opens_suite(tokens, at);
            // A test does the same under another name.
            if !token.is_any(&[",", ";"]) && !names.contains(token.text) {
                statement.words.push(token.text);
            }
            at += 1;
        }
        all.push(statement);
        all
    }

    fn push(&mut self, statement: Statement<'_>) {
        if !statement.words.is_empty() {
            self.setups += usize::from(statement.has_name && !statement.is_harmless);
            self.statements.push(hashed(statement.words));
        }
    }

    /// Whether every statement of `old` is still there, in order, and none was added that could
    /// alter a test.
    pub(super) fn keeps(&self, old: &Self) -> bool {
        let mut kept = self.statements.iter();
        self.setups == old.setups && old.statements.iter().all(|was| kept.any(|now| now == was))
    }

    /// The cases that the head of a test lists: for `parametrize`, `each`, or Rust's `#[case]`.
    pub(super) fn cases(&self, tokens: &Tokens<'_>, body: &Range<usize>) -> Vec<Range<usize>> {
        let mut cases = Vec::new();
        let mut at = self.heads.get(&body.start).copied().unwrap_or(body.start);
        while let Some(token) = tokens.get(at).filter(|_| at < body.start) {
            at += 1;
            if token.is_any(&["case", "test_case"]) && tokens.is_before(at, 2, "[") {
                cases.push(tokens.inside(at - 2));
            } else if token.is_any(&["parametrize", "each"]) && tokens.is(at, "(") {
                // Before the cases, pytest may take a list of their names.
                let lists = tokens.outermost(tokens.inside(at)).filter(|at| tokens.is(*at, "["));
                let list = lists.filter(|at| !tokens.is_before(*at, 1, "=")).last();
                let list = list.map(|at| tokens.inside(at)).unwrap_or_default();
                let mut start = list.start;
                let commas = tokens.outermost(list.clone()).filter(|at| tokens.is(*at, ","));
                for end in commas.chain([list.end]) {
                    cases.extend((start < end).then_some(start..end));
                    start = end + 1;
                }
                at = tokens.after(at);
            }
        }
        cases
    }
}

/// Whether the name at `at` is that of a class, module or function being defined, or a title.
fn opens_suite(tokens: &Tokens<'_>, at: usize) -> bool {
    ["class", "mod", "func", "describe", "context"].iter().any(|word| tokens.is_before(at, 1, word))
        || (tokens.literal(at).is_some() && tokens.is_before(at, 1, "(") && tokens.is(at + 1, ","))
}

pub(super) fn hashed(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
