//! The tests that cargo runs and the finder does not see: doc tests, those of a harness of the
//! project's own, and those whose names a macro makes.

use super::finder::SYNTAX;
use crate::descriptor::report::{Unseen, is_in_word};
use crate::finder::TestState;
use crate::lexer::Tokens;

/// How the `//!` comments of a file are cited.
pub const OWN_DOCS: &str = "self";

/// Macros that make the names of tests, or a harness, from something else.
const MAKES_NAMES: [&str; 5] = ["paste!", "seq!", "include!", "harness!", "libtest_mimic"];
/// Attributes that make a module of cases with names of their own.
const MAKES_CASES: [&str; 5] = ["test_case", "test_matrix", "#[values", "#[files", "#[apply"];
/// The words that can stand before the name of an item.
const ITEMS: [&str; 10] =
    ["fn", "struct", "enum", "trait", "type", "const", "static", "mod", "union", "macro_rules"];

/// The state of the cited test. `None` if nothing in its file suggests that cargo has it.
pub fn state_of_unseen(unseen: &Unseen<'_>) -> Option<TestState> {
    let tokens = &Tokens::new(unseen.source, &SYNTAX);
    let is_case = unseen.has_any(&MAKES_CASES)
        && unseen.tests().any(|test| unseen.scope.contains(&test.name));
    // Only `harness = false` gives a use to the `main` of a test file.
    let has_harness = unseen.path.parts().any(|part| part == "tests")
        && unseen.defined.iter().any(|it| it.name == "main" && it.scope.is_empty());
    let is_macro_argument = tokens.outermost(tokens.all()).any(|at| {
        tokens.is(at, "!")
            && !unseen.has_any(&["macro_rules!"])
            && unseen.name.starts_with(char::is_lowercase)
            && !unseen.defined.iter().any(|it| it.name == unseen.name)
            && tokens.inside(at + 1).any(|inner| tokens.is(inner, unseen.name))
    });
    let may_exist = has_doc_test(unseen.source, unseen.name)
        || is_case
        || has_harness
        || is_macro_argument
        || (unseen.has_any(&MAKES_NAMES) && unseen.has_any(&["test"]));
    may_exist.then(|| unseen.state_by(|test| unseen.scope.contains(&test.name)))
}

/// Whether the comments of an item called `name` have a block of code that rustdoc runs.
pub fn has_doc_test(source: &[u8], name: &str) -> bool {
    let source = String::from_utf8_lossy(source);
    let mut has_test = false;
    let mut is_in_block = false;
    let mut is_in_attribute = false;
    for line in source.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let mark = if name == OWN_DOCS { "//!" } else { "///" };
        if let Some(text) = line.strip_prefix(mark) {
            if let Some(labels) = text.trim().strip_prefix("```") {
                has_test |= !is_in_block && is_run(labels.trim_start_matches('`'));
                is_in_block ^= true;
            }
        } else if line.starts_with('#') || is_in_attribute {
            is_in_attribute = !line.ends_with(']');
        } else if !line.is_empty() && !line.starts_with("//") && name != OWN_DOCS {
            let words = Vec::from_iter(line.split(|c| !is_in_word(c)).filter(|it| !it.is_empty()));
            let names_it = words.windows(2).any(|it| ITEMS.contains(&it[0]) && it[1] == name);
            if has_test && names_it {
                return true;
            }
            (has_test, is_in_block) = (false, false);
        }
    }
    has_test && name == OWN_DOCS
}

/// Whether rustdoc runs a block of code with these labels.
fn is_run(labels: &str) -> bool {
    let mut labels = labels.split([',', ' ']).filter(|label| !label.is_empty());
    labels.all(|label| {
        ["rust", "should_panic", "compile_fail", "standalone_crate"].contains(&label)
            || ["edition", "ignore-", "E0"].iter().any(|start| label.starts_with(start))
    })
}
