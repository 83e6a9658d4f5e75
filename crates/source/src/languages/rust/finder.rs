//! Finds Rust tests: `#[test]` functions and their like, rstest's cases, and what macros generate.

use std::collections::HashMap;
use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::lexer::{Quirk, Quote, Syntax, Tokens};
use crate::limits::MAX_DEPTH;

pub(super) const SYNTAX: Syntax = Syntax {
    quotes: &[Quote::LONG_DOUBLE],
    quirks: &[Quirk::RustRawStrings, Quirk::Characters, Quirk::NestedComments],
    ..Syntax::C_LIKE
};

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::Semicolon,
    skips: &[],
    failures: &["unreachable!", "panic!"],
    short_circuits: &["assert!(true||"],
    early_returns: &["iftrue{return", "if(true){return"],
    idle_words: &["assert_ne", "dbg", "debug_assert", "debug_assert_eq", "eprintln", "mut", "Ok"],
};

/// Attributes, besides those that end in `test`, that make a function a test.
const TEST_ATTRIBUTES: [&str; 4] = ["test_case", "test_matrix", "quickcheck", "parameterized"];
const ITEMS: [&str; 3] = ["fn", "mod", "macro_rules"];

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let mut found = Vec::new();
    let file = File { tokens, test_macros: test_macros(tokens) };
    collect_items(&file, tokens.all(), &Scope::default(), false, 0, &mut found);
    found
}

/// The file that is searched.
struct File<'a> {
    tokens: &'a Tokens<'a>,
    /// The file's own macros, each with the state of the tests that it writes.
    test_macros: HashMap<String, TestState>,
}

fn test_macros(tokens: &Tokens<'_>) -> HashMap<String, TestState> {
    let mut macros = HashMap::new();
    let mut at = 0;
    while let Some(start) = (at..tokens.all().end).find(|&at| tokens.is(at, "macro_rules")) {
        at = tokens.after(start + 3);
        let has = |word: &str| {
            tokens
                .inside(start + 3)
                .any(|at| tokens.is(at, word) && (tokens.is(at - 1, "[") || tokens.is(at - 1, ":")))
        };
        let state = match (has("test"), has("ignore")) {
            (false, _) => TestState::NotATest,
            (true, true) => TestState::Skipped,
            (true, false) => TestState::Runs,
        };
        macros.extend(tokens.word(start + 2).map(|name| (name, state)));
    }
    macros
}

/// The tests of `cases! { one: 1, two: 2 }` or `cli_test!(one, …)`, whose `!` is before `open`.
fn generated_tests(file: &File<'_>, open: usize) -> Vec<(String, TestState)> {
    let tokens = file.tokens;
    let Some(name) = open.checked_sub(2).and_then(|at| tokens.word(at)) else { return Vec::new() };
    // A macro from another file is known only by its name.
    let by_name = if name.contains("test") { TestState::Runs } else { TestState::NotATest };
    let state = file.test_macros.get(&name).copied().unwrap_or(by_name);
    let opens_entry = |&at: &usize| {
        let is_labelled = (tokens.is(at + 1, ":") && !tokens.is(at + 2, ":"))
            || ["=", "(", "{"].iter().any(|mark| tokens.is(at + 1, mark));
        (at == open + 1 && (is_labelled || tokens.is(at + 1, ",") || at + 2 == tokens.after(open)))
            || (is_labelled && [",", ";", "}"].iter().any(|mark| tokens.is(at - 1, mark)))
    };
    let entries = tokens.outermost(tokens.inside(open)).filter(opens_entry);
    let names = entries.filter_map(|at| tokens.word(at)).filter(|_| state != TestState::NotATest);
    names.map(|name| (name, state)).collect()
}

/// What rstest calls each `#[case]`: `case_1`, or `case_1_label` for `#[case::label]`.
fn case_names(attributes: &[String]) -> Vec<String> {
    let paths = attributes.iter().filter_map(|attribute| attribute.split('(').next());
    let labels: Vec<&str> = paths
        .filter_map(|path| if path == "case" { Some("") } else { path.strip_prefix("case::") })
        .collect();
    let width = labels.len().to_string().len();
    let name = |(label, number): (&&str, usize)| {
        format!("case_{number:0width$}_{label}").trim_end_matches('_').to_owned()
    };
    labels.iter().zip(1..).map(name).collect()
}

/// Adds the functions in `range` to `found`. `is_off` is whether a `cfg` around it compiles it out.
fn collect_items(
    file: &File<'_>,
    range: Range<usize>,
    scope: &Scope,
    mut is_off: bool,
    depth: usize,
    found: &mut Vec<Found>,
) {
    let tokens = file.tokens;
    let mut attributes: Vec<String> = Vec::new();
    // The item that the next `{ … }` belongs to.
    let mut item: Option<(&str, String)> = None;
    for index in tokens.outermost(range).filter(|_| depth < MAX_DEPTH) {
        let follows = |back, code| tokens.is_before(index, back, code);
        if tokens.is(index, "[") && follows(1, "#") {
            attributes.push(tokens.code(tokens.inside(index)));
        } else if tokens.is(index, "[") && follows(1, "!") && follows(2, "#") {
            is_off |= is_compiled_out(&tokens.code(tokens.inside(index)));
        } else if item.is_none()
            && let Some(keyword) = ITEMS.into_iter().find(|keyword| tokens.is(index, keyword))
        {
            let raw = tokens.is(index + 1, "r") && tokens.is(index + 2, "#");
            item =
                Some((keyword, tokens.word(index + if raw { 3 } else { 1 }).unwrap_or_default()));
        } else if tokens.is(index, "{")
            || tokens.is(index, ";")
            || (tokens.is(index, "(") && follows(1, "!"))
        {
            let attributes = std::mem::take(&mut attributes);
            let block = tokens.inside(index);
            let is_off = is_off || attributes.iter().any(|attribute| is_compiled_out(attribute));
            match item.take() {
                Some(("fn", name)) if !name.is_empty() => {
                    let state = function_state(tokens, &attributes, is_off, block.clone());
                    let mut inner = None;
                    for case in case_names(&attributes) {
                        let inner = inner.get_or_insert_with(|| scope.inner(&name));
                        found.push(Found::new(inner.clone(), case, state, 0..0));
                    }
                    found.push(Found::new(scope.clone(), name, state, block));
                }
                Some(("mod", name)) => {
                    collect_items(file, block, &scope.inner(&name), is_off, depth + 1, found);
                }
                // Such as `proptest! { … }`, which leaves its tests as they are written.
                None if follows(1, "!") && !follows(2, "quote") && !follows(2, "stringify") => {
                    let before = found.len();
                    collect_items(file, block, scope, is_off, depth + 1, found);
                    if found.len() == before {
                        found.extend(generated_tests(file, index).into_iter().map(
                            |(name, state)| {
                                let state = if is_off { TestState::Skipped } else { state };
                                Found::new(scope.clone(), name, state, 0..0)
                            },
                        ));
                    }
                }
                _ => {}
            }
        }
    }
}

fn function_state(
    tokens: &Tokens<'_>,
    attributes: &[String],
    is_off: bool,
    block: Range<usize>,
) -> TestState {
    let name_of = |attribute: &str| {
        let path = attribute.split(['(', ')', '=']).next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default().to_owned()
    };
    let names: Vec<String> = attributes.iter().map(|attribute| name_of(attribute)).collect();
    // `#[cfg_attr(unix, test)]` is a test on some machine.
    let conditional = attributes.iter().filter_map(|attribute| {
        let (when, applied) = attribute.strip_prefix("cfg_attr(")?.rsplit_once(',')?;
        (cfg_value(when) != Some(false) && !applied.ends_with("))")).then(|| name_of(applied))
    });
    let conditional: Vec<String> = conditional.collect();
    let marks_a_test = |name: &String| {
        (name.ends_with("test") && name != "traced_test")
            || TEST_ATTRIBUTES.contains(&name.as_str())
    };
    let always_ignored = |attribute: &String| {
        let ignored =
            attribute.strip_prefix("cfg_attr(").and_then(|rest| rest.split_once(",ignore"));
        ignored.is_some_and(|(when, _)| cfg_value(when) == Some(true))
    };
    // rstest_reuse gives a function the attributes of a template. `apply(main!)` is another crate's.
    let has_template = attributes.iter().zip(&names).any(|(attribute, name)| {
        name == "apply" && (!attribute.contains('!') || attribute.contains("test!"))
    });
    if !has_template && !names.iter().chain(&conditional).any(marks_a_test) {
        TestState::NotATest
    } else if is_off
        || names.iter().any(|name| name == "ignore")
        || attributes.iter().any(always_ignored)
    {
        TestState::Skipped
    } else {
        HOLLOW.state_of(tokens, block)
    }
}

fn is_compiled_out(attribute: &str) -> bool {
    let when = attribute.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')'));
    when.and_then(cfg_value) == Some(false)
}

/// The value of a `cfg` predicate in a test build; `None` if it depends on the machine.
fn cfg_value(predicate: &str) -> Option<bool> {
    let Some((operator, list)) = predicate.strip_suffix(')').and_then(|p| p.split_once('(')) else {
        return match predicate {
            "test" | "true" => Some(true),
            "false" | "FALSE" => Some(false),
            _ => None,
        };
    };
    let mut depth = 0;
    let operands = list.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    let values: Vec<_> = operands.filter(|operand| !operand.is_empty()).map(cfg_value).collect();
    let deciding = match operator {
        "not" => return values.first()?.map(|value| !value),
        "any" => true,
        "all" => false,
        _ => return None,
    };
    if values.contains(&Some(deciding)) {
        return Some(deciding);
    }
    (!values.contains(&None)).then_some(!deciding)
}
