//! Finds the tests that pytest and unittest collect.

use std::collections::HashSet;
use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::lexer::{Quirk, Quote, Syntax, Tokens};

pub(super) const SYNTAX: Syntax = Syntax {
    quotes: &[Quote::TRIPLE_DOUBLE, Quote::TRIPLE_SINGLE, Quote::DOUBLE, Quote::SINGLE],
    quirks: &[Quirk::FormatStrings],
    ..Syntax::HASH
};

pub(super) const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::SemicolonOrLine,
    skips: &[
        "pytest.skip(",
        "pytest.xfail(",
        "self.skipTest(",
        "raiseunittest.SkipTest",
        "raiseSkipTest",
    ],
    failures: &["raiseNotImplementedError", "pytest.fail(", "self.fail("],
    short_circuits: &["assertTrueor"],
    early_returns: &["ifTrue:return"],
    idle_words: &["assertIs", "assertIsNone", "assertIsNotNone", "assertNotEqual"],
};

/// A logical line: one statement, or the head of a block.
pub(super) struct Line {
    pub(super) indent: usize,
    pub(super) tokens: Range<usize>,
}

/// A class or function whose body has not ended yet.
struct Block {
    indent: usize,
    /// The indent of its own statements.
    margin: usize,
    /// `None` for a function, inside which nothing is collected.
    class: Option<Scope>,
    /// It and the classes around it are under no `if`, `try` or the like.
    is_certain: bool,
    /// A runner looks for tests in it.
    collected: bool,
    skipped: bool,
}

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let bases = base_classes(tokens);
    // For each of `found`, whether the module always defines it.
    let mut certain = Vec::new();
    let mut found = Vec::<Found>::new();
    let mut open = Vec::<Block>::new();
    let mut decorated_skip = false;
    let mut fixture = false;
    let mut module_skipped = false;
    // The indent of the `if False:` that is open.
    let mut dead: Option<usize> = None;
    for line in logical_lines(tokens, 0) {
        dead = dead.filter(|indent| *indent < line.indent);
        while open.pop_if(|suite| suite.indent >= line.indent).is_some() {}
        if open.last().is_some_and(|suite| suite.class.is_none()) {
            continue;
        }
        let start = line.tokens.start + usize::from(tokens.is(line.tokens.start, "async"));
        let code = tokens.code(line.tokens.clone());
        if code.starts_with('@') {
            decorated_skip |= always_skips(&code);
            fixture |= code.starts_with("@pytest.fixture");
            continue;
        }
        dead = dead.or((code == "ifFalse:").then_some(line.indent));
        let skipped = std::mem::take(&mut decorated_skip)
            || dead.is_some()
            || open.last().is_some_and(|suite| suite.skipped);
        let is_fixture = std::mem::take(&mut fixture);
        let name = tokens.word(start + 1).unwrap_or_default();
        let margin = tokens.get(line.tokens.end).and_then(|next| next.indent).unwrap_or(0);
        let unconditional = line.indent == open.last().map_or(0, |class| class.margin);
        let is_certain = unconditional && open.last().is_none_or(|class| class.is_certain);
        let scope = open.last().and_then(|suite| suite.class.clone()).unwrap_or_default();
        let in_collected = open.last().is_none_or(|class| class.collected);
        if tokens.is(start, "class") {
            // Even `class Shared(object)` may be a mixin whose tests run in another file.
            let inherits = tokens.is(start + 2, "(");
            let collected = in_collected
                && (name.starts_with("Test") || inherits || bases.contains(name.as_bytes()));
            let class = Some(scope.inner(&name));
            open.push(Block { indent: line.indent, margin, class, is_certain, collected, skipped });
        } else if tokens.is(start, "def") {
            let colon = tokens.find(line.tokens.clone(), ":");
            let suite = logical_lines(tokens, line.tokens.end)
                .take_while(|next| next.indent > line.indent)
                .last();
            let block = colon.map_or(line.tokens.end, |at| at + 1)
                ..suite.as_ref().unwrap_or(&line).tokens.end;
            let state = match name.starts_with("test") && !is_fixture && in_collected {
                false => TestState::NotATest,
                true if skipped => TestState::Skipped,
                true => HOLLOW.state_of(tokens, block.clone()),
            };
            certain.push(is_certain);
            found.push(Found::new(scope, name, state, block));
            open.push(Block {
                indent: line.indent,
                margin,
                class: None,
                is_certain,
                collected: false,
                skipped,
            });
        } else if unconditional
            && ((code.starts_with("pytestmark=") && always_skips(&code))
                || code == "__test__=False"
                || code.starts_with("pytest.skip("))
        {
            *open.last_mut().map_or(&mut module_skipped, |class| &mut class.skipped) = true;
        }
    }
    let tests = found.iter_mut().map(|found| &mut found.definition);
    for test in tests.filter(|test| module_skipped && test.state != TestState::NotATest) {
        test.state = TestState::Skipped;
    }
    without_replaced(found, &certain)
}

/// Drops each definition that a later one of the same name replaces. One under a condition replaces
/// nothing.
fn without_replaced(mut found: Vec<Found>, certain: &[bool]) -> Vec<Found> {
    let mut later = HashSet::new();
    let mut stays = Vec::new();
    for (Found { definition, .. }, is_certain) in found.iter().zip(certain).rev() {
        let name = (&definition.scope, &definition.name);
        stays.push(if *is_certain { later.insert(name) } else { !later.contains(&name) });
    }
    found.retain(|_| stays.pop() == Some(true));
    found
}

/// The names that classes inherit from. The tests of a mixin run in the classes that inherit it.
fn base_classes<'a>(tokens: &Tokens<'a>) -> HashSet<&'a [u8]> {
    let classes = tokens.outermost(tokens.all()).filter(|&at| tokens.is(at, "class"));
    let mut bases = HashSet::new();
    for token in classes.flat_map(|at| tokens.iter(tokens.inside(at + 2))) {
        bases.insert(token.text);
    }
    bases
}

/// Whether a decorator or mark skips on every machine. Any other skip is honest, and only a run can
/// judge it.
fn always_skips(code: &str) -> bool {
    // A mark on one case of `parametrize` leaves the others to run.
    let own = code.split("parametrize(").next().unwrap_or_default();
    own.split(['.', '@']).any(|part| {
        let (name, arguments) = part.split_once(['(', ',', ']']).unwrap_or((part, ""));
        match name {
            "skip" | "expectedFailure" => true,
            "xfail" => {
                arguments.is_empty()
                    || [")", "reason=", "strict=", "run=", "raises=", "True"]
                        .iter()
                        .any(|start| arguments.starts_with(start))
            }
            "skipif" | "skipIf" => arguments.starts_with("True"),
            "skipUnless" => arguments.starts_with("False"),
            _ => false,
        }
    })
}

/// The lines from the token `start` on.
pub(super) fn logical_lines(tokens: &Tokens<'_>, mut start: usize) -> impl Iterator<Item = Line> {
    std::iter::from_fn(move || {
        let indent = tokens.get(start)?.indent.unwrap_or(0);
        let end = tokens.all().end;
        let next = tokens.outermost(tokens.after(start)..end).find(|&at| {
            tokens.get(at).is_some_and(|token| token.indent.is_some()) && !tokens.is(at - 1, "\\")
        });
        let line = Line { indent, tokens: start..next.unwrap_or(end) };
        start = line.tokens.end;
        Some(line)
    })
}
