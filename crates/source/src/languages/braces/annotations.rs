//! Reads `@Name(…)`, `[Name(…)]` and `#[Name(…)]`.

use std::ops::Range;

use crate::lexer::Tokens;

/// How many annotations are read from one pair of brackets.
const MAX_LISTED: usize = 32;

/// An annotation or attribute.
pub(crate) struct Annotation {
    /// Without its package, and without the `Attribute` that C# lets people leave out.
    pub(crate) name: String,
    pub(crate) arguments: Range<usize>,
}

impl Annotation {
    /// Adds those that the token at `at` opens to `all`, and gives the index after them.
    pub(super) fn read(tokens: &Tokens<'_>, at: usize, all: &mut Vec<Self>) -> Option<usize> {
        if tokens.is(at, "@") && tokens.is(at + 1, "[") {
            // Kotlin's `@[A B(…)]`
            let names = tokens.outermost(tokens.inside(at + 1));
            all.extend(names.filter_map(|at| Some(Self::named_at(tokens, at)?.0)).take(MAX_LISTED));
            return Some(tokens.after(at + 1));
        }
        if tokens.is(at, "@") {
            let (annotation, end) = Self::named_at(tokens, at + 1)?;
            all.push(annotation);
            return Some(end);
        }
        let open = at + usize::from(tokens.is(at, "#"));
        if !tokens.is(open, "[") {
            return None;
        }
        for entry in tokens.split(tokens.inside(open), ",") {
            let start = entry.start + usize::from(tokens.is(entry.start, "\\"));
            all.extend(Self::named_at(tokens, start).map(|(annotation, _)| annotation));
        }
        Some(tokens.after(open))
    }

    fn named_at(tokens: &Tokens<'_>, mut at: usize) -> Option<(Self, usize)> {
        while tokens.get(at + 1).is_some_and(|mark| mark.is_any(&[".", "\\", ":"])) {
            at += 2;
        }
        let word = tokens.word(at)?;
        let name = word.strip_suffix("Attribute").unwrap_or(&word).to_owned();
        Some(match tokens.is(at + 1, "(") {
            true => (Self { name, arguments: tokens.inside(at + 1) }, tokens.after(at + 1)),
            false => (Self { name, arguments: 0..0 }, at + 1),
        })
    }

    /// The index of the value in `key = value`.
    pub(crate) fn argument(&self, tokens: &Tokens<'_>, key: &str) -> Option<usize> {
        let mut all = tokens.outermost(self.arguments.clone());
        all.find(|&at| tokens.is(at, key) && tokens.is(at + 1, "=")).map(|at| at + 2)
    }
}
