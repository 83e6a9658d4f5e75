//! What a change does to a file's code, apart from its tests and comments.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::descriptor::{Function, Language, SourceFile};
use crate::finder::Found;
use crate::lexer::{TokenKind, Tokens};
use crate::path::RepoPath;

/// A file of the product that a change adds or edits.
pub struct ChangedFile {
    /// Where it is.
    pub path: RepoPath,
    /// Its content before the change, if it was there.
    pub old: Option<Vec<u8>>,
    /// Its content now.
    pub new: Vec<u8>,
}

impl ChangedFile {
    /// Whether more has changed than its tests, its comments and its layout.
    pub fn changes_code(&self) -> bool {
        let Some((language, syntax)) = Language::with_syntax_of(&self.path) else { return true };
        let hash = |bytes: &[u8]| {
            let file = SourceFile { path: &self.path, bytes, tokens: &Tokens::new(bytes, syntax) };
            let mut hasher = DefaultHasher::new();
            let is_test = test_tokens(language, &file);
            for (token, _) in file.tokens.iter(file.tokens.all()).zip(is_test).filter(|it| !it.1) {
                (token.text, token.indent.filter(|_| language.has_indented_blocks))
                    .hash(&mut hasher);
            }
            hasher.finish()
        };
        hash(self.old.as_deref().unwrap_or_default()) != hash(&self.new)
    }
}

/// For each token, whether it belongs to a test or to something that only tests use.
fn test_tokens(language: &Language, file: &SourceFile<'_>) -> Vec<bool> {
    let mut is_test = vec![false; file.tokens.all().len()];
    let tests = (language.find)(file).into_iter().filter(Found::is_test).map(|test| test.body);
    for range in tests.chain((language.wrong_code.test_code)(file)) {
        is_test.get_mut(range).unwrap_or_default().fill(true);
    }
    is_test
}

/// One version of a file, as its functions and the code around them.
pub(super) struct Code<'a> {
    pub(super) language: &'static Language,
    pub(super) file: &'a SourceFile<'a>,
    /// Those of the product, outer ones first.
    pub(super) functions: Vec<Function>,
    /// For each token, what it is a part of.
    pub(super) owners: Vec<Owner>,
}

/// What a token is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Test,
    /// The innermost function around it, by its index.
    Function(usize),
    /// Constants, types and imports.
    File,
}

impl<'a> Code<'a> {
    /// `all` are the changed files of the same language.
    pub(super) fn read(
        language: &'static Language,
        file: &'a SourceFile<'a>,
        all: &[SourceFile<'_>],
    ) -> Self {
        let is_test = test_tokens(language, file);
        let mut functions = (language.wrong_code.functions)(file, all);
        // A test's last token is in its body, or is the bracket after that.
        let ends_in_test = |tokens: &Range<usize>| {
            tokens.clone().rev().take(2).any(|at| is_test.get(at) == Some(&true))
        };
        functions.retain(|function| !ends_in_test(&function.tokens));
        functions.sort_by_key(|function| function.tokens.start);
        let mut owners = vec![Owner::File; is_test.len()];
        for (index, function) in functions.iter().enumerate() {
            owners
                .get_mut(function.tokens.clone())
                .unwrap_or_default()
                .fill(Owner::Function(index));
        }
        for (owner, _) in owners.iter_mut().zip(is_test).filter(|(_, is_test)| *is_test) {
            *owner = Owner::Test;
        }
        Self { language, file, functions, owners }
    }

    /// A hash of each function, without the functions within it. An edit to one of those does not
    /// make the outer one a changed function.
    pub(super) fn hashes(&self) -> Vec<u64> {
        let tokens = self.file.tokens;
        let mut hashers = vec![DefaultHasher::new(); self.functions.len()];
        for (at, (token, owner)) in tokens.iter(tokens.all()).zip(&self.owners).enumerate() {
            let Owner::Function(index) = *owner else { continue };
            let margin = tokens.get(self.functions[index].tokens.start).and_then(|it| it.indent);
            let indent = token.indent.filter(|_| self.language.has_indented_blocks);
            let is_docstring = token.kind == TokenKind::Literal
                && indent.is_some()
                && tokens.is(at - 1, ":")
                && tokens.get(at + 1).is_some_and(|next| next.indent.is_some());
            if !is_docstring && !token.is_any(&[",", ";"]) {
                let depth = indent.map(|indent| indent.saturating_sub(margin.unwrap_or(0)));
                (token.text, depth).hash(&mut hashers[index]);
            }
        }
        hashers.iter().map(Hasher::finish).collect()
    }

    /// The names of its functions, and the words outside them, such as constants and types.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let outside = self.owners.iter().enumerate().filter(|(_, owner)| **owner == Owner::File);
        let words = outside.filter_map(|(at, _)| self.file.tokens.word(at));
        words.chain(self.functions.iter().map(|function| function.name.clone()))
    }
}
