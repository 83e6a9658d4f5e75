//! Rust tests.

use std::ops::Range;

use super::tokens::Tokens;
use super::{Definition, TestState, body};
use crate::text::MAX_DEPTH;

/// Attributes, besides those that end in `test`, that make a function a test.
const TEST_ATTRIBUTES: [&str; 4] = ["test_case", "test_matrix", "quickcheck", "parameterized"];
const NEVER: [&str; 4] = ["any()", "false", "FALSE", "not(test)"];
const ALWAYS: [&str; 4] = ["all()", "true", "test", "not(any())"];

pub(super) fn find(tokens: &Tokens<'_>) -> Vec<Definition> {
    let mut found = Vec::new();
    items(tokens, tokens.all(), &[], false, 0, &mut found);
    found
}

fn items(
    tokens: &Tokens<'_>,
    range: Range<usize>,
    scope: &[String],
    mut off: bool,
    depth: usize,
    found: &mut Vec<Definition>,
) {
    let mut attributes: Vec<String> = Vec::new();
    // The item that the next `{ … }` belongs to.
    let mut item: Option<(String, String)> = None;
    for index in tokens.outermost(range).filter(|_| depth < MAX_DEPTH) {
        let follows =
            |back: usize, code| index.checked_sub(back).is_some_and(|at| tokens.is(at, code));
        if tokens.is(index, "[") && follows(1, "#") {
            attributes.push(tokens.code(tokens.inside(index)));
        } else if tokens.is(index, "[") && follows(1, "!") && follows(2, "#") {
            off |= is_compiled_out(&tokens.code(tokens.inside(index)));
        } else if let Some(keyword) = tokens
            .word(index)
            .filter(|word| item.is_none() && matches!(&**word, "fn" | "mod" | "macro_rules"))
        {
            let raw = tokens.is(index + 1, "r") && tokens.is(index + 2, "#");
            item =
                Some((keyword, tokens.word(index + if raw { 3 } else { 1 }).unwrap_or_default()));
        } else if tokens.is(index, "{")
            || tokens.is(index, ";")
            || (tokens.is(index, "(") && follows(1, "!"))
        {
            let (attributes, block) = (std::mem::take(&mut attributes), tokens.inside(index));
            let off = off || attributes.iter().any(|attribute| is_compiled_out(attribute));
            match item.take() {
                Some((keyword, name)) if keyword == "fn" && !name.is_empty() => {
                    let state = state(tokens, &attributes, off, block);
                    found.push(Definition { scope: scope.to_vec(), name, state });
                }
                Some((keyword, name)) if keyword == "mod" => {
                    let scope = super::scope(scope.iter().chain([&name]));
                    items(tokens, block, &scope, off, depth + 1, found);
                }
                // Such as `proptest! { … }`, which leaves its tests as they are written.
                None if follows(1, "!") && !follows(2, "quote") && !follows(2, "stringify") => {
                    items(tokens, block, scope, off, depth + 1, found);
                }
                _ => {}
            }
        }
    }
}

fn state(tokens: &Tokens<'_>, attributes: &[String], off: bool, block: Range<usize>) -> TestState {
    let name_of = |attribute: &str| {
        let path = attribute.split(['(', ')', '=']).next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default().to_owned()
    };
    let names: Vec<String> = attributes.iter().map(|attribute| name_of(attribute)).collect();
    // `#[cfg_attr(unix, test)]` is a test on some machine.
    let conditional = attributes.iter().filter_map(|attribute| {
        let (when, applied) = attribute.strip_prefix("cfg_attr(")?.rsplit_once(',')?;
        (!NEVER.contains(&when) && !applied.ends_with("))")).then(|| name_of(applied))
    });
    let conditional: Vec<String> = conditional.collect();
    let marks_a_test = |name: &String| {
        (name.ends_with("test") && name != "traced_test")
            || TEST_ATTRIBUTES.contains(&name.as_str())
    };
    let always_ignored = |attribute: &String| {
        ALWAYS.iter().any(|when| attribute.starts_with(&format!("cfg_attr({when},ignore")))
    };
    if !names.iter().chain(&conditional).any(marks_a_test) {
        TestState::NotATest
    } else if off
        || names.iter().any(|name| name == "ignore")
        || attributes.iter().any(always_ignored)
    {
        TestState::Skipped
    } else {
        body::judge(tokens, block, false)
    }
}

fn is_compiled_out(attribute: &str) -> bool {
    NEVER.iter().any(|when| attribute == format!("cfg({when})"))
}
