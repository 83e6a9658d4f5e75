//! What a language says about making its code wrong, to see whether a test notices.

use std::ops::Range;

use super::source_file::SourceFile;
use crate::lexer::Tokens;

/// How wrong versions of a language's code are made.
pub struct WrongCode {
    /// Finds the functions of a file, nested ones too. The second argument is all the changed files
    /// of the language, which may define the types that a function returns.
    pub(crate) functions: fn(&SourceFile<'_>, &[SourceFile<'_>]) -> Vec<Function>,
    /// The tokens of a file that only its tests use, besides the tests themselves.
    pub(crate) test_code: fn(&SourceFile<'_>) -> Vec<Range<usize>>,
    /// The tokens of the condition that the token at this index starts, if it starts one.
    pub(crate) condition: fn(&Tokens<'_>, usize) -> Option<Range<usize>>,
    /// What negates a condition when it is put before it. It ends in an opening parenthesis.
    pub(crate) negation: &'static str,
    /// Words and operators, each with its opposite, besides the comparisons of all languages.
    pub(crate) opposites: &'static [(&'static str, &'static str)],
    /// Whether the token at this index asserts, in a way that only this language has.
    pub(crate) is_assertion: fn(&Tokens<'_>, usize) -> bool,
    /// A shell assignment that makes the runner leave out all but these tests, each given as its
    /// scopes and its name. `None` if there is no such way.
    pub select_tests: fn(&[Vec<&str>]) -> Option<String>,
}

/// A function, and the edits that make it skip its work.
///
/// The old body stays in place below an early return. That way its imports and variables are still
/// used, and a generator is still a generator.
pub(crate) struct Function {
    /// Empty if it has none.
    pub(crate) name: String,
    /// Its tokens, from its name to the end of its body.
    pub(crate) tokens: Range<usize>,
    /// Ways to return a harmless value. The next is tried if one does not compile.
    pub(crate) harmless: Vec<Rewrite>,
    /// Ways to return the opposite or another value. None if it returns nothing.
    pub(crate) other: Vec<Rewrite>,
    /// A panic, for a function whose value may be impossible to make.
    pub(crate) panic: Option<Rewrite>,
}

/// One edit to a file.
#[derive(Clone)]
pub(crate) struct Rewrite {
    /// What a function then does, such as "returns `None` at once".
    pub(crate) effect: String,
    pub(crate) splices: Vec<Splice>,
}

/// Bytes of a file, and what takes their place.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Splice {
    pub(crate) bytes: Range<usize>,
    pub(crate) text: Vec<u8>,
}

impl Splice {
    pub(crate) fn insert(at: usize, text: impl Into<Vec<u8>>) -> Self {
        Self { bytes: at..at, text: text.into() }
    }
}

impl Rewrite {
    /// `splices` make a function return `value`, which is empty if it returns nothing.
    pub(crate) fn returning(value: &str, splices: Vec<Splice>) -> Self {
        let effect = match value {
            "" => "does nothing".to_owned(),
            _ => format!("only returns `{value}`"),
        };
        Self { effect, splices }
    }
}

impl SourceFile<'_> {
    /// Puts `statement` after the mark at `index`: on a line of its own if the next token has one.
    pub(crate) fn statement_after(&self, index: usize, statement: &str) -> Splice {
        match self.indent_of(index + 1) {
            Some(indent) => {
                let line = [&self.bytes[indent.clone()], statement.as_bytes(), b"\n"].concat();
                Splice::insert(indent.start, line)
            }
            None => Splice::insert(self.token_bytes(index).end, format!(" {statement} ")),
        }
    }
}
