//! pytest and unittest tests.

use std::collections::HashSet;
use std::ops::Range;

use super::hollow::{self, Ends};
use super::tokens::Tokens;
use super::{Found, TestState};

struct Line {
    indent: usize,
    tokens: Range<usize>,
}

/// A class or function whose suite is still open.
struct Suite {
    indent: usize,
    /// The indent of its own statements.
    margin: usize,
    /// `None` for a function, inside which nothing is collected.
    class: Option<String>,
    collected: bool,
    skipped: bool,
}

pub(super) fn find(tokens: &Tokens<'_>) -> Vec<Found> {
    let lines = logical_lines(tokens);
    let bases = base_classes(tokens, &lines);
    let (mut found, mut open) = (Vec::<Found>::new(), Vec::<Suite>::new());
    let (mut decorated_skip, mut fixture, mut module_skipped) = (false, false, false);
    // The indent of the `if False:` that is open.
    let mut dead: Option<usize> = None;
    for (number, line) in lines.iter().enumerate() {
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
        let margin = lines.get(number + 1).map_or(0, |next| next.indent);
        let unconditional = line.indent == open.last().map_or(0, |class| class.margin);
        if tokens.is(start, "class") {
            // Even `class Shared(object)` may be a mixin whose tests run in another file.
            let inherits = tokens.is(start + 2, "(");
            let collected = name.starts_with("Test") || inherits || bases.contains(&name);
            open.push(Suite { indent: line.indent, margin, class: Some(name), collected, skipped });
        } else if tokens.is(start, "def") {
            let colon = tokens.find(line.tokens.clone(), ":");
            let suite =
                lines[number + 1..].iter().take_while(|next| next.indent > line.indent).last();
            let block =
                colon.map_or(line.tokens.end, |at| at + 1)..suite.unwrap_or(line).tokens.end;
            let state = match name.starts_with("test")
                && !is_fixture
                && open.iter().all(|suite| suite.collected)
            {
                false => TestState::NotATest,
                true if skipped => TestState::Skipped,
                true => hollow::judge(tokens, block.clone(), Ends::SemicolonOrLine),
            };
            let scope = super::scope(open.iter().filter_map(|suite| suite.class.as_ref()));
            found.push(Found::new(scope, name, state, block));
            open.push(Suite {
                indent: line.indent,
                margin,
                class: None,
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
    without_replaced(found)
}

/// A later definition of a name replaces the earlier one.
fn without_replaced(mut found: Vec<Found>) -> Vec<Found> {
    let mut seen = HashSet::new();
    found.reverse();
    found.retain(|found| seen.insert(found.definition.full_name()));
    found.reverse();
    found
}

/// The tests of a mixin run in the classes that inherit from it.
fn base_classes(tokens: &Tokens<'_>, lines: &[Line]) -> HashSet<String> {
    let classes = lines.iter().map(|line| line.tokens.start).filter(|&at| tokens.is(at, "class"));
    classes.flat_map(|at| tokens.inside(at + 2)).filter_map(|at| tokens.word(at)).collect()
}

/// A skip that depends on the machine is honest, and only running the test can judge it.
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

fn logical_lines(tokens: &Tokens<'_>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for index in tokens.outermost(tokens.all()) {
        let continued = tokens.is_before(index, 1, "\\");
        match (
            tokens.get(index).and_then(|token| token.indent).filter(|_| !continued),
            lines.last_mut(),
        ) {
            (Some(indent), _) => lines.push(Line { indent, tokens: index..tokens.after(index) }),
            (None, Some(line)) => line.tokens.end = tokens.after(index),
            (None, None) => {}
        }
    }
    lines
}
