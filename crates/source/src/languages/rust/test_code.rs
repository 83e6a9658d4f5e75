//! Tells a Rust file's test code from the rest, so that the tests of one commit can run on the code
//! of another.

use std::ops::Range;

use super::finder::SYNTAX;
use crate::lexer::Tokens;
use crate::limits::MAX_DEPTH;
use crate::path::RepoPath;

/// A Rust file as its items.
struct File<'a> {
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

impl<'a> File<'a> {
    fn new(source: &'a [u8]) -> Self {
        Self { source, tokens: Tokens::new(source, &SYNTAX) }
    }

    fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens.byte_range(self.source, tokens)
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
                start = after;
                is_for_tests = false;
                module = None;
                is_use = false;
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

/// The code of `old`, with its test modules, tests and test helpers replaced by those of `new`.
pub fn with_tests_of(old: &[u8], new: &[u8]) -> Vec<u8> {
    let old = File::new(old);
    let new = File::new(new);
    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    let mut pending = vec![(old.tokens.all(), old.source.len(), new.tokens.all(), 0)];
    while let Some((in_old, end, in_new, depth)) = pending.pop() {
        let new_items = new.items(in_new);
        for item in old.items(in_old) {
            if item.is_for_tests {
                edits.push((old.bytes(&item.whole), Vec::new()));
            } else if let Some((body, end)) = old.body(&item).filter(|_| depth < MAX_DEPTH) {
                let same_module = new_items.iter().find(|other| other.module == item.module);
                let same_module = same_module
                    .and_then(|same_module| new.body(same_module))
                    .map_or(0..0, |(body, _)| body);
                pending.push((body, end, same_module, depth + 1));
            }
        }
        let tests = new_items.iter().filter(|item| item.is_for_tests);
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

/// The tests, test modules and test helpers of a file that is not in a `tests` folder.
pub(super) fn inline_test_code(path: &RepoPath, source: &[u8]) -> Option<Vec<u8>> {
    (!path.parts().any(|part| part == "tests")).then(|| with_tests_of(b"", source))
}

/// The tokens of the items that are there only in a test build.
pub(super) fn test_items(source: &[u8]) -> Vec<Range<usize>> {
    let file = File::new(source);
    let mut found = Vec::new();
    let mut pending = vec![(file.tokens.all(), 0)];
    while let Some((range, depth)) = pending.pop() {
        for item in file.items(range) {
            if item.is_for_tests {
                found.push(item.whole);
            } else if depth < MAX_DEPTH {
                pending.extend(file.body(&item).map(|(body, _)| (body, depth + 1)));
            }
        }
    }
    found
}

/// The names in a Rust file's `#[cfg(test)] mod name;`.
fn test_modules(source: &[u8]) -> Vec<String> {
    let file = File::new(source);
    let items = file.items(file.tokens.all()).into_iter();
    items
        .filter(|item| item.is_for_tests && file.body(item).is_none())
        .filter_map(|item| item.module)
        .collect()
}

/// `source` with the test code around each of these byte offsets blanked out. In a file that
/// `is_test_file`, all code is test code.
pub fn without_tests_at(source: &[u8], offsets: &[usize], is_test_file: bool) -> Vec<u8> {
    let file = File::new(source);
    let mut result = source.to_vec();
    for part in offsets.iter().filter_map(|byte| file.part_at(*byte, is_test_file)) {
        result[part].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    result
}

/// Whether the file is, or lies in, a module that is declared under `#[cfg(test)]`. `read` gives
/// the content of a file, if there is one.
pub fn is_in_test_module<E>(
    path: &RepoPath,
    read: impl Fn(&RepoPath) -> Result<Option<Vec<u8>>, E>,
) -> Result<bool, E> {
    for module in path.parent().join(path.stem()).upwards().filter(|module| !module.is_root()) {
        let folder = module.parent();
        let inside = ["mod.rs", "lib.rs", "main.rs"].map(|name| folder.join(name));
        for parent in inside.into_iter().chain([RepoPath::listed(format!("{folder}.rs"))]) {
            let declared = read(&parent)?.map(|source| test_modules(&source));
            if declared.iter().flatten().any(|name| name == module.file_name()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
