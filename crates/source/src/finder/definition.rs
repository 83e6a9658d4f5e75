//! A test that a file defines, and the names by which it is cited.

use std::borrow::Cow;
use std::ops::Range;

use super::scope::Scope;

/// What a citation may have between a scope and what is in it.
pub(crate) const SEPARATORS: [&str; 9] = ["::", " > ", " › ", ".", "/", " ", "#", "$", "\\"];

/// A function or test case that a file defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// The modules, classes or suites around it. In Go, the parents of a subtest, or the type of a
    /// suite's method.
    pub scope: Scope,
    /// The name of the function, or the title of the test.
    pub name: String,
    /// Whether it counts as a test.
    pub state: TestState,
    /// What some reports have in place of its name, such as JUnit's `@DisplayName`.
    pub display_name: Option<String>,
}

/// Whether a definition counts as a test, as far as its source shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestState {
    /// A test that runs and could fail.
    Runs,
    /// A function that no test runner would call.
    NotATest,
    /// Ignored, skipped or compiled out, whatever the machine; or expected to fail.
    Skipped,
    /// Empty, a stub, or asserting only what is always true.
    Hollow,
}

/// A definition together with its place among the tokens of its file.
pub(crate) struct Found {
    pub(crate) definition: Definition,
    /// The tokens of its body; none if a macro or a table generates it.
    pub(crate) body: Range<usize>,
}

impl Found {
    /// Whether a runner would take it for a test, even if a skipped or hollow one.
    pub(crate) fn is_test(&self) -> bool {
        self.definition.state != TestState::NotATest
    }

    pub(crate) fn new(scope: Scope, name: String, state: TestState, body: Range<usize>) -> Self {
        Self { definition: Definition { scope, name, state, display_name: None }, body }
    }
}

/// Whether `text` is `title` with some value for each of its placeholders.
pub(crate) fn fits_template(title: &str, text: &str) -> bool {
    let pieces = fixed_pieces(title);
    // Beside placeholders, `%%` stands for `%`.
    let pieces = Vec::from_iter(pieces.iter().map(|piece| match piece.contains("%%") {
        true => Cow::Owned(piece.replace("%%", "%")),
        false => Cow::Borrowed(*piece),
    }));
    let [first, middle @ .., last] = &pieces[..] else { return title == text };
    let values = text.strip_prefix(&**first).and_then(|rest| rest.strip_suffix(&**last));
    values
        .and_then(|values| {
            middle.iter().try_fold(values, |rest, piece| Some(rest.split_once(&**piece)?.1))
        })
        .is_some_and(|value| !value.is_empty())
}

/// The text around each `%s` or `$field` of a title.
pub(crate) fn fixed_pieces(title: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, mark) in title.match_indices(['%', '$']) {
        let rest = &title[at + 1..];
        let length = match mark {
            "%" => usize::from(rest.starts_with(['s', 'd', 'i', 'f', 'j', 'o', 'p', '#'])),
            _ if rest.starts_with(char::is_alphabetic) => rest
                .find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
                .unwrap_or(rest.len()),
            _ => 0,
        };
        if length > 0 {
            pieces.push(&title[start..at]);
            start = at + 1 + length;
        }
    }
    pieces.push(&title[start..]);
    pieces
}

/// `cited` without a case or parentheses: `test_x[case]` and `test_x()` name `test_x`.
pub(crate) fn without_arguments(cited: &str) -> &str {
    let case = cited.split_once('[').filter(|_| cited.ends_with(']'));
    case.map_or(cited, |(name, _)| name).trim_end_matches("()")
}

impl Definition {
    /// Whether `cited` is this name, with or without some of its innermost scopes before it.
    pub fn is_cited_as(&self, cited: &str) -> bool {
        self.modules_in(cited).is_some()
    }

    /// The module path that `cited` has before this name and its scopes. `None` if `cited` does not
    /// mean this definition.
    pub fn modules_in<'a>(&self, cited: &'a str) -> Option<&'a str> {
        self.before_name(cited).or_else(|| self.before_name(without_arguments(cited)))
    }

    /// Whether `cited` is how a runner, or the source, spells this name: with the values of a
    /// title such as `locks after %i failures` filled in, or with the spaces of a Go subtest.
    pub fn is_reported_as(&self, cited: &str) -> bool {
        if cited.contains('/') && self.before_name(&cited.replace(' ', "_")).is_some() {
            return true;
        }
        // A title that is all values would fit any citation.
        if !fixed_pieces(&self.name).iter().any(|piece| piece.contains(char::is_alphabetic)) {
            return false;
        }
        let mut titles = [self.name.as_str()].into_iter().chain(self.scope.outwards());
        fits_template(&self.name, cited)
            || cited
                .rsplit(" > ")
                .all(|part| titles.next().is_some_and(|title| fits_template(title, part)))
    }

    fn before_name<'a>(&self, cited: &'a str) -> Option<&'a str> {
        let mut rest = cited.strip_suffix(self.name.as_str())?;
        for outer in self.scope.outwards() {
            if rest.is_empty() {
                break;
            }
            rest =
                SEPARATORS.iter().find_map(|mark| rest.strip_suffix(mark)?.strip_suffix(outer))?;
        }
        // What is left can only be the modules that lead to the file itself.
        (rest.is_empty() || rest.ends_with("::") || (rest.ends_with('.') && !rest.contains(' ')))
            .then_some(rest)
    }

    /// The names of its scopes, outermost first, and then its own.
    pub fn titles(&self) -> Vec<&str> {
        let mut titles = self.scope.names();
        titles.push(&self.name);
        titles
    }

    /// The name with all its scopes.
    pub fn full_name(&self) -> String {
        self.titles().join("::")
    }
}
