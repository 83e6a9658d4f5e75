//! Edits that let today's tests run against older code.

use std::ops::Range;

use super::languages::{PYTHON, RUST, TYPESCRIPT};
use super::lexer::lex;
use super::tokens::Tokens;
use crate::MAX_DEPTH;

/// A Rust file as its items.
struct Rust<'a> {
    source: &'a [u8],
    tokens: Tokens<'a>,
}

/// An item with its attributes, in tokens.
struct Item {
    whole: Range<usize>,
    /// It is there only in a test build.
    is_for_tests: bool,
    /// The name of a `mod`.
    module: Option<String>,
    is_use: bool,
}

impl<'a> Rust<'a> {
    fn new(source: &'a [u8]) -> Self {
        Self { source, tokens: Tokens::new(source, &RUST) }
    }

    fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let start = |text: &[u8]| text.as_ptr().addr() - self.source.as_ptr().addr();
        let all = || self.tokens.iter(tokens.clone());
        (all().next().zip(all().next_back()))
            .map_or(0..0, |(first, last)| start(first.text)..start(last.text) + last.text.len())
    }

    fn items(&self, range: Range<usize>) -> Vec<Item> {
        let tokens = &self.tokens;
        let mut items = Vec::new();
        let mut start = range.start;
        let mut is_for_tests = false;
        let mut module = None;
        let mut is_use = false;
        for at in tokens.outermost(range) {
            let after = tokens.after(at);
            if tokens.is(at, "[") && at == start + 2 && tokens.is(start + 1, "!") {
                start = after;
            } else if tokens.is(at, "[") && tokens.is_before(at, 1, "#") {
                let code = tokens.code(tokens.inside(at));
                let name = code.split('(').next().unwrap_or_default();
                is_for_tests |= name.ends_with("test")
                    || name == "test_case"
                    || code == "cfg(test)"
                    || (code.starts_with("cfg(all(")
                        && (code.starts_with("cfg(all(test,") || code.ends_with(",test))")));
            } else if tokens.is(at, "mod") {
                module = tokens.word(at + 1);
            } else if tokens.is(at, "use") && !tokens.is(after, "<") {
                is_use = true;
            } else if tokens.is(at, ";") || (tokens.is(at, "{") && !self.goes_on(after)) {
                items.push(Item { whole: start..after, is_for_tests, module, is_use });
                (start, is_for_tests, module, is_use) = (after, false, None, false);
            }
        }
        items
    }

    /// Whether a block that ends before `at` is part of an expression or a `use`.
    fn goes_on(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is_any(&[";", ".", "else"]))
    }

    /// What the braces of a `mod` enclose, and the byte at which they close.
    fn body(&self, item: &Item) -> Option<(Range<usize>, usize)> {
        item.module.as_ref()?;
        let open = self.tokens.find(item.whole.clone(), "{")?;
        Some((self.tokens.inside(open), self.bytes(&item.whole).end.checked_sub(1)?))
    }

    /// The smallest part around `byte` that can be left out: an item, or one name of a `use`.
    fn part_at(&self, byte: usize, mut is_test_code: bool) -> Option<Range<usize>> {
        let mut range = self.tokens.all();
        for _ in 0..MAX_DEPTH {
            let holds = |tokens: &Range<usize>| self.bytes(tokens).contains(&byte);
            let item = self.items(range).into_iter().find(|item| holds(&item.whole))?;
            is_test_code |= item.is_for_tests;
            if let Some((body, _)) = self.body(&item).filter(|(body, _)| holds(body)) {
                range = body;
                continue;
            }
            let mut part = item.whole;
            while item.is_use
                && let Some(list) = (self.tokens.outermost(part.clone()))
                    .map(|at| self.tokens.inside(at))
                    .find(holds)
            {
                let commas = self.tokens.outermost(list.clone());
                let commas = commas.filter(|at| self.tokens.is(*at, ","));
                let ends: Vec<usize> = commas.map(|at| at + 1).chain([list.end]).collect();
                let starts = [list.start].into_iter().chain(ends.iter().copied());
                part = starts.zip(&ends).map(|(start, end)| start..*end).find(holds)?;
            }
            return is_test_code.then(|| self.bytes(&part));
        }
        None
    }
}

/// The Rust code of `old` with the test modules, tests and test helpers of `new` for its own.
pub fn with_tests_of(old: &[u8], new: &[u8]) -> Vec<u8> {
    let old = Rust::new(old);
    let new = Rust::new(new);
    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    let mut pending = vec![(old.tokens.all(), old.source.len(), new.tokens.all(), 0)];
    while let Some((in_old, end, in_new, depth)) = pending.pop() {
        let theirs = new.items(in_new);
        for item in old.items(in_old) {
            if item.is_for_tests {
                edits.push((old.bytes(&item.whole), Vec::new()));
            } else if let Some((body, end)) = old.body(&item).filter(|_| depth < MAX_DEPTH) {
                let twin = theirs.iter().find(|other| other.module == item.module);
                let twin = twin.and_then(|twin| new.body(twin)).map_or(0..0, |(body, _)| body);
                pending.push((body, end, twin, depth + 1));
            }
        }
        let tests = theirs.iter().filter(|item| item.is_for_tests);
        let tests = tests.flat_map(|item| [&b"\n"[..], &new.source[new.bytes(&item.whole)], b"\n"]);
        edits.push((end..end, tests.flatten().copied().collect()));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut result = Vec::new();
    let mut done = 0;
    for (range, text) in edits {
        result.extend(old.source.get(done..range.start).unwrap_or_default());
        result.extend(text);
        done = range.end.max(done);
    }
    result.extend(old.source.get(done..).unwrap_or_default());
    result
}

/// The tests, test modules and test helpers at the top level of a Rust file.
pub(super) fn test_code(source: &[u8]) -> Vec<u8> {
    with_tests_of(b"", source)
}

/// The names in a Rust file's `#[cfg(test)] mod name;`.
pub fn test_modules(source: &[u8]) -> Vec<String> {
    let file = Rust::new(source);
    let items = file.items(file.tokens.all()).into_iter();
    items
        .filter(|item| item.is_for_tests && file.body(item).is_none())
        .filter_map(|item| item.module)
        .collect()
}

/// Rust source with the test code around each of `faults`, which are byte offsets, blanked out.
pub fn without_faults(source: &[u8], faults: &[usize], is_test_file: bool) -> Vec<u8> {
    let file = Rust::new(source);
    let mut result = source.to_vec();
    for part in faults.iter().filter_map(|byte| file.part_at(*byte, is_test_file)) {
        result[part].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    result
}

/// JavaScript in which a missing export of the project's own takes down only the tests that use it.
pub fn with_lenient_script_imports(source: &[u8]) -> Vec<u8> {
    let file = Rust { source, tokens: Tokens::new(source, &TYPESCRIPT) };
    let tokens = &file.tokens;
    let mut result = Vec::new();
    let mut done = 0;
    for at in tokens.outermost(tokens.all()).filter(|at| tokens.is(*at, "import")) {
        let default = tokens.word(at + 1).filter(|_| tokens.is(at + 2, ","));
        let open = if default.is_some() { at + 3 } else { at + 1 };
        let from = tokens.after(open);
        let is_own = tokens.literal(from + 1).is_some_and(|module| module.starts_with('.'));
        if !tokens.is(open, "{") || !tokens.is(from, "from") || !is_own {
            continue;
        }
        let names = tokens.iter(tokens.inside(open)).filter(|word| !word.is("type"));
        let names: String =
            names.map(|it| if it.is("as") { ":".into() } else { it.string() }).collect();
        let default = default.map(|name| format!("default:{name},")).unwrap_or_default();
        // Imports are hoisted, so the names can be taken before the line that loads them.
        let lenient = format!("const {{{default}{names}}} = module{at}; import * as module{at} ");
        let head = file.bytes(&(at..from));
        result.extend(source.get(done..head.start).unwrap_or_default());
        result.extend(lenient.into_bytes());
        done = head.end;
    }
    result.extend(source.get(done..).unwrap_or_default());
    result
}

/// Python source in which an import that fails takes down only the tests that use the name.
pub fn with_lenient_imports(source: &[u8]) -> Vec<u8> {
    let source = super::without_bom(source);
    let mut code = source.to_vec();
    lex(source, 0, &PYTHON, &mut |region| code[region.span].fill(b' '));
    let mut result = Vec::new();
    let mut at = 0;
    while at < code.len() {
        let mut depth = 0;
        let mut last = b' ';
        let length = code[at..].iter().position(|&byte| {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            let ends = byte == b'\n' && depth <= 0 && last != b'\\';
            last = if byte == b'\r' { last } else { byte };
            ends
        });
        let end = length.map_or(code.len(), |length| at + length + 1);
        match single_imports(&String::from_utf8_lossy(&code[at..end])) {
            Some(imports) => result.extend(imports.iter().flat_map(|import| {
                format!("try:\n    {import}\nexcept ImportError:\n    pass\n").into_bytes()
            })),
            None => result.extend(&source[at..end]),
        }
        at = end;
    }
    result
}

/// A statement at the left margin as one import for each name.
fn single_imports(statement: &str) -> Option<Vec<String>> {
    let is_import = statement.starts_with("from ") || statement.starts_with("import ");
    if !is_import || statement.contains(';') || statement.contains("__future__") {
        return None;
    }
    let flat = format!(" {statement}").replace(['(', ')', '\\', '\r', '\n'], " ");
    let (from, names) = flat.split_once(" import ")?;
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    Some(names.map(|name| format!("{from} import {name}").trim().to_owned()).collect())
}
