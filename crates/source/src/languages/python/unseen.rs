//! The tests that pytest collects and the finder does not see: inherited and generated ones, and
//! those that the project's settings name.

use super::finder::{self, HOLLOW, SYNTAX};
use super::runner::MANIFESTS;
use crate::descriptor::SourceFile;
use crate::descriptor::report::Unseen;
use crate::finder::{Definition, TestState};
use crate::lexer::Tokens;

/// Code that adds tests whose names are written nowhere.
const MAKES_TESTS: [&str; 7] = [
    "setattr(",
    "globals()[",
    "locals()[",
    "import *",
    "scenarios(",
    "metaclass=",
    "parameterized_class",
];
/// Libraries whose decorators make a method for each case.
const EXPANDS_TESTS: [&str; 2] = ["parameterized", "ddt"];

pub(super) fn state(unseen: &Unseen<'_>) -> Option<TestState> {
    let tokens = &Tokens::new(unseen.source, &SYNTAX);
    let found = finder::find(&SourceFile { path: unseen.path, bytes: unseen.source, tokens });
    let mut written = found.iter().filter(|it| it.definition.name == unseen.name);
    if let Some(own) = written.rfind(|it| it.definition.scope == unseen.scope) {
        return has_own_naming(unseen).then(|| HOLLOW.state_of(tokens, own.body.clone()));
    }
    let is_made_from = |test: &Definition| unseen.name.starts_with(&format!("{}_", test.name));
    let is_expanded = unseen.has_any(&EXPANDS_TESTS) && unseen.tests().any(is_made_from);
    // Assigned or imported, and not defined.
    let outermost = unseen.scope.first().map_or(unseen.name, String::as_str);
    let is_bound = |name: &str| {
        let mut uses = tokens.all().filter(|&at| tokens.is(at, name)).peekable();
        let defines = |at| tokens.is_before(at, 1, "def") || tokens.is_before(at, 1, "class");
        name.to_lowercase().contains("test") && uses.peek().is_some() && !uses.any(defines)
    };
    let may_exist = is_expanded
        || unseen.has_any(&MAKES_TESTS)
        || [outermost, unseen.name].into_iter().any(is_bound)
        || may_be_inherited(unseen, tokens);
    // A class that is named a second time may be a base.
    let is_shared = |class: &str| tokens.all().filter(|&at| tokens.is(at, class)).nth(1).is_some();
    let may_be_its_source = |test: &Definition| {
        (is_expanded && is_made_from(test))
            || (test.name == unseen.name && test.scope.outwards().next().is_some_and(is_shared))
    };
    may_exist.then(|| unseen.state_by(may_be_its_source))
}

/// Whether the settings around the file say what pytest takes for a test.
fn has_own_naming(unseen: &Unseen<'_>) -> bool {
    let folders = unseen.path.parent().upwards();
    let mut settings = folders.flat_map(|folder| MANIFESTS.map(|name| folder.join(name)));
    settings.any(|path| {
        let text = (unseen.read)(&path);
        text.contains("python_functions")
            || (text.contains("python_classes") && unseen.name.starts_with("test"))
    })
}

/// Whether the cited class has a base, and the test may be in that.
fn may_be_inherited(unseen: &Unseen<'_>, tokens: &Tokens<'_>) -> bool {
    let class_at =
        |name: &str| tokens.all().find(|&at| tokens.is(at, "class") && tokens.is(at + 1, name));
    let Some(class) = unseen.scope.last().and_then(|name| class_at(name)) else { return false };
    let bases_of = |class: usize| {
        let list = if tokens.is(class + 2, "(") { tokens.inside(class + 2) } else { 0..0 };
        let last_words = tokens
            .split(list, ",")
            .into_iter()
            .map(|base| tokens.outermost(base).filter_map(|at| tokens.word(at)).last());
        last_words.flatten().filter(|base| !["object", "TestCase"].contains(&base.as_str()))
    };
    let is_in_a_class = unseen.tests().any(|it| it.name == unseen.name && !it.scope.is_empty());
    let classes = tokens.all().filter(|&at| tokens.is(at, "class"));
    bases_of(class).next().is_some()
        && (is_in_a_class || classes.flat_map(bases_of).any(|base| class_at(&base).is_none()))
}
