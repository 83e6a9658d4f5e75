//! A test that a file defines, and the names by which it is cited.

use std::ops::Range;

/// A function or test case that a file defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// The modules, classes or suites around it, outermost first.
    pub scope: Vec<String>,
    pub name: String,
    pub state: TestState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestState {
    Runs,
    /// A function that no test runner would call.
    NotATest,
    /// Ignored, skipped or compiled out, whatever the machine.
    Skipped,
    /// Empty, a stub, or asserting only what is always true.
    Hollow,
}

/// A definition with the tokens of its body, which are none if a macro or a table generates it.
pub(super) struct Found {
    pub(super) definition: Definition,
    pub(super) body: Range<usize>,
}

impl Found {
    pub(super) fn new(
        scope: Vec<String>,
        name: String,
        state: TestState,
        body: Range<usize>,
    ) -> Self {
        Self { definition: Definition { scope, name, state }, body }
    }
}

/// The innermost of `names`, as many as any citation could spell out. Each definition gets a
/// copy, so without a bound a small file could ask for any amount of memory.
pub(super) fn scope<'a>(names: impl DoubleEndedIterator<Item = &'a String>) -> Vec<String> {
    let mut bytes = 0;
    let fits = |name: &&String| {
        bytes += size_of::<String>() + name.len();
        bytes <= 1024
    };
    let mut kept: Vec<String> = names.rev().take_while(fits).cloned().collect();
    kept.reverse();
    kept
}

/// Whether `text` is `title` with some value for each of its placeholders.
pub fn fills(title: &str, text: &str) -> bool {
    let pieces = fixed_pieces(title);
    let [first, middle @ .., last] = &pieces[..] else { return title == text };
    let values = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    values
        .and_then(|values| {
            middle.iter().try_fold(values, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some_and(|value| !value.is_empty())
}

/// The text around each `%s` or `$field` of a title.
fn fixed_pieces(title: &str) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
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

impl Definition {
    /// Whether `cited` means this definition: its name, after any of its innermost scopes.
    pub fn answers_to(&self, cited: &str) -> bool {
        if !cited.ends_with([']', ')']) {
            return self.is_named(cited);
        }
        // `test_x[case]` and `test_x()` name `test_x`.
        let bare =
            cited.split_once('[').filter(|_| cited.ends_with(']')).map_or(cited, |(name, _)| name);
        [cited, bare.trim_end_matches("()")].into_iter().any(|cited| self.is_named(cited))
    }

    /// Whether `cited` is how a runner, or the source, spells this name: with the values of a
    /// title such as `locks after %i failures` filled in, or with the spaces of a Go subtest.
    pub fn is_spelled(&self, cited: &str) -> bool {
        if cited.contains('/') && self.is_named(&cited.replace(' ', "_")) {
            return true;
        }
        // A title that is all values would fit any citation.
        if !fixed_pieces(&self.name).iter().any(|piece| piece.contains(char::is_alphabetic)) {
            return false;
        }
        let mut titles = self.scope.iter().chain([&self.name]).rev();
        fills(&self.name, cited)
            || cited.rsplit(" > ").all(|part| titles.next().is_some_and(|title| fills(title, part)))
    }

    fn is_named(&self, cited: &str) -> bool {
        let Some(mut rest) = cited.strip_suffix(self.name.as_str()) else { return false };
        for outer in self.scope.iter().rev() {
            if rest.is_empty() {
                break;
            }
            let separators = ["::", " > ", " › ", ".", "/", " "].iter();
            let mut before =
                separators.filter_map(|s| rest.strip_suffix(s)?.strip_suffix(outer.as_str()));
            let Some(shorter) = before.next() else { return false };
            rest = shorter;
        }
        // What is left can only be the modules that lead to the file itself.
        rest.is_empty() || rest.ends_with("::") || (rest.ends_with('.') && !rest.contains(' '))
    }

    /// The name with all its scopes.
    pub fn full_name(&self) -> String {
        self.scope.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join("::")
    }
}
