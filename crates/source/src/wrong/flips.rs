//! Small wrong edits to changed lines: a condition, a comparison or a constant is flipped.

use std::ops::Range;

use super::code::{Code, Owner};
use crate::descriptor::{Rewrite, Splice};
use crate::lexer::TokenKind;

/// The comparisons of all languages, each with its opposite.
const COMPARISONS: [(&str, &str); 6] =
    [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
/// A string on a line with one of these words names a module, and no version could load.
const IMPORTS: [&str; 4] = ["import", "from", "require", "package"];

/// What is flipped. Those that change the most come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flipped {
    Condition,
    Operator,
    Number,
    Text,
}

/// The flips that can start at the token `at`.
pub(super) fn flips_at(code: &Code<'_>, at: usize) -> Vec<(Flipped, Rewrite)> {
    let (file, wrong_code) = (code.file, &code.language.wrong_code);
    let Some(token) = file.tokens.get(at) else { return Vec::new() };
    let bytes = file.token_bytes(at);
    let replaced = |flipped, bytes: Range<usize>, new: &str| {
        let effect =
            format!("`{}` becomes `{new}`", String::from_utf8_lossy(&file.bytes[bytes.clone()]));
        (flipped, Rewrite { effect, splices: vec![Splice { bytes, text: new.into() }] })
    };
    if let Some(condition) = (wrong_code.condition)(file.tokens, at).filter(|it| !it.is_empty()) {
        // The tokens around it are marks or keywords, so no quote of a literal is cut off.
        let start = file.token_bytes(condition.start - 1).end;
        let end = match file.tokens.literal(condition.end - 1) {
            Some(_) => file.token_bytes(condition.end).start,
            // A comment may follow.
            None => file.token_bytes(condition.end - 1).end,
        };
        let written = file.bytes.get(start..end).unwrap_or_default();
        let splices = vec![
            Splice::insert(end - written.trim_ascii_start().len(), wrong_code.negation),
            Splice::insert(start + written.trim_ascii_end().len(), ")"),
        ];
        return vec![(
            Flipped::Condition,
            Rewrite { effect: "the condition is negated".into(), splices },
        )];
    }
    let opposite_of = |written: &[u8]| {
        let mut all = COMPARISONS.iter().chain(wrong_code.opposites);
        all.find(|(own, _)| own.as_bytes() == written).map(|(_, opposite)| *opposite)
    };
    match token.kind {
        TokenKind::Word => Vec::from_iter(
            opposite_of(token.text).map(|new| replaced(Flipped::Operator, bytes, new)),
        ),
        TokenKind::Mark if !file.tokens.touches_previous(at) => {
            let length =
                file.bytes[bytes.start..].iter().take_while(|it| b"<>=!&|".contains(it)).count();
            let bytes = bytes.start..bytes.start + length;
            Vec::from_iter(
                opposite_of(&file.bytes[bytes.clone()])
                    .map(|new| replaced(Flipped::Operator, bytes, new)),
            )
        }
        TokenKind::Number if !file.tokens.is_before(at, 1, ".") => {
            let number = token.string().replace('_', "").parse::<u32>().ok();
            // A limit that is one higher may still hold a test's values, so zero is tried too.
            let others = number.into_iter().flat_map(|it| {
                [u64::from(it) + 1, 0].into_iter().take(if it == 0 { 1 } else { 2 })
            });
            others.map(|new| replaced(Flipped::Number, bytes.clone(), &new.to_string())).collect()
        }
        TokenKind::Literal if is_data(code, at) => {
            let effect = "a text has other letters".to_owned();
            let text = token
                .text
                .iter()
                .map(|&it| if it.is_ascii_alphabetic() { b'x' } else { it })
                .collect();
            vec![(Flipped::Text, Rewrite { effect, splices: vec![Splice { bytes, text }] })]
        }
        _ => Vec::new(),
    }
}

/// Whether the literal at `at` is a value outside all functions. Within one, emptying covers it.
fn is_data(code: &Code<'_>, at: usize) -> bool {
    let tokens = code.file.tokens;
    let starts_line = |at: &usize| tokens.get(*at).is_none_or(|it| it.indent.is_some());
    let start = (0..=at).rev().take(50).find(starts_line).unwrap_or(at);
    let stands_alone = start == at && starts_line(&(at + 1));
    code.owners.get(at) == Some(&Owner::File)
        && !stands_alone
        && !tokens.iter(start..at).any(|token| token.is_any(&IMPORTS))
        && tokens.get(at).is_some_and(|it| {
            !it.text.contains(&b'\\') && it.text.iter().any(u8::is_ascii_alphabetic)
        })
}
