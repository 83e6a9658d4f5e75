//! `{name}` in a goal file's commands and texts.

/// What sh takes a place in a command to be in.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Within {
    Single,
    Double,
    /// `$(…)` or `(…)`, in which quoting starts afresh.
    Parentheses,
    Comment,
}

pub(crate) struct Placeholder<'a> {
    at: usize,
    pub(crate) name: &'a str,
    quote: &'static str,
    /// Where such braces often belong to another language: `'{print}'`, `HEAD^{tree}`, `@{u}`.
    pub(crate) may_be_literal: bool,
}

fn name_at(text: &str, at: usize) -> Option<&str> {
    let rest = &text[at + 1..];
    let end = rest.find(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '-')))?;
    let is_name = rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && rest[end..].starts_with('}')
        && !text[..at].ends_with('$');
    is_name.then_some(&rest[..end])
}

/// Each placeholder of a line for sh. The shell's own `${name}` is none.
pub(crate) fn in_command(command: &str) -> Vec<Placeholder<'_>> {
    use Within::{Comment, Double, Parentheses, Single};
    let (mut found, mut open) = (Vec::new(), Vec::new());
    let mut characters = command.char_indices();
    while let Some((at, character)) = characters.next() {
        let before = command[..at].chars().next_back().unwrap_or(' ');
        match (open.last().copied(), character) {
            (Some(Single), '\'') | (Some(Double), '"') => drop(open.pop()),
            (Some(Comment), '\n') | (Some(Parentheses), ')') => drop(open.pop()),
            (Some(Comment), _) => {}
            (within, '{') => found.extend(name_at(command, at).map(|name| {
                let quote = match within {
                    Some(Single) => "'",
                    Some(Double) => "\"",
                    _ => "",
                };
                let may_be_literal = !quote.is_empty() || matches!(before, '@' | '^' | '%');
                Placeholder { at, name, quote, may_be_literal }
            })),
            (Some(Single), _) => {}
            (_, '\\') => drop(characters.next()),
            (Some(Double), '(') if before == '$' => open.push(Parentheses),
            (Some(Double), _) => {}
            (_, '(') => open.push(Parentheses),
            (_, '\'') => open.push(Single),
            (_, '"') => open.push(Double),
            (_, '#') if before.is_whitespace() || "(;&|".contains(before) => open.push(Comment),
            _ => {}
        }
    }
    found
}

pub(crate) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// `words` gives quoted words. They are put outside any quotes that the placeholder stands in.
pub(crate) fn fill_command(command: &str, words: &dyn Fn(&str) -> Option<String>) -> String {
    fill(command, in_command(command), words)
}

pub(crate) fn fill_text(text: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let found = text.match_indices('{').filter_map(|(at, _)| {
        Some(Placeholder { at, name: name_at(text, at)?, quote: "", may_be_literal: true })
    });
    fill(text, found.collect(), value)
}

fn fill(text: &str, found: Vec<Placeholder<'_>>, value: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for Placeholder { at, name, quote, .. } in found {
        if let Some(value) = value(name) {
            filled.extend([&text[done..at], quote, &value, quote]);
            done = at + name.len() + 2;
        }
    }
    filled + &text[done..]
}
