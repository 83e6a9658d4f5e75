//! Finds a file's classes and methods. What is inside a method is not looked at.

use std::ops::Range;

use super::annotations::Annotation;
use crate::finder::Scope;
use crate::lexer::{TokenKind, Tokens};
use crate::limits::MAX_DEPTH;

/// How one language declares things.
pub(crate) struct Dialect {
    /// Cuts the inside of a file or class into declarations.
    pub(crate) split: fn(&Tokens<'_>, Range<usize>) -> Vec<Range<usize>>,
    /// The words that start a class, or anything else that holds methods.
    pub(crate) class_words: &'static [&'static str],
    /// The word that every function has before its name, if there is one.
    pub(crate) function_word: Option<&'static str>,
}

/// Words that can stand before a parenthesis, and name no method.
const NOT_NAMES: &str = "public private protected internal static async override virtual new fun \
                         function if for foreach while switch catch using lock decltype noexcept \
                         alignas requires explicit __attribute__ __declspec";

/// What a declaration has before its name.
pub(crate) struct Head {
    /// The index of its first token.
    pub(crate) start: usize,
    pub(crate) annotations: Vec<Annotation>,
    /// The indices of its other tokens, without what brackets and `<…>` enclose: modifiers and type.
    pub(crate) words: Vec<usize>,
}

impl Head {
    pub(crate) fn has_word(&self, tokens: &Tokens<'_>, words: &[&str]) -> bool {
        self.words.iter().filter_map(|&at| tokens.get(at)).any(|token| token.is_any(words))
    }

    pub(crate) fn annotation(&self, names: &[&str]) -> Option<&Annotation> {
        self.annotations.iter().find(|it| names.contains(&it.name.as_str()))
    }
}

/// A class, or the like.
pub(crate) struct Class {
    pub(crate) head: Head,
    pub(crate) name: String,
    /// Its package, the classes around it, and its own name.
    pub(crate) scope: Scope,
    /// The words between its name and its body, which say what it inherits from.
    pub(crate) bases: Vec<String>,
    /// An index into [`Outline::classes`].
    pub(crate) outer: Option<usize>,
    /// The index of its closing brace.
    pub(super) close: Option<usize>,
}

/// A method or function that has a body.
pub(crate) struct Method {
    pub(crate) head: Head,
    pub(crate) name: String,
    pub(crate) name_at: usize,
    pub(crate) parameters: Range<usize>,
    /// The tokens between its parameters and its body.
    pub(crate) tail: Range<usize>,
    pub(crate) body: Body,
    /// An index into [`Outline::classes`].
    pub(crate) class: Option<usize>,
}

/// The tokens of a method's body.
#[derive(Clone)]
pub(crate) enum Body {
    /// What is between the braces.
    Block(Range<usize>),
    /// What follows `=` or `=>`.
    Expression(Range<usize>),
}

impl Body {
    pub(crate) fn tokens(&self) -> Range<usize> {
        let (Self::Block(tokens) | Self::Expression(tokens)) = self;
        tokens.clone()
    }
}

/// The classes and methods of a file, in the order in which they start.
#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) classes: Vec<Class>,
    pub(crate) methods: Vec<Method>,
}

/// Where a declaration stands.
#[derive(Clone, Default)]
struct Place {
    scope: Scope,
    class: Option<usize>,
    depth: usize,
}

struct Reader<'a> {
    tokens: &'a Tokens<'a>,
    dialect: &'a Dialect,
    outline: Outline,
}

impl Outline {
    pub(crate) fn read(tokens: &Tokens<'_>, dialect: &Dialect) -> Self {
        let mut reader = Reader { tokens, dialect, outline: Self::default() };
        let start = if tokens.code(0..3) == "<?php" { 3 } else { 0 };
        reader.members(start..tokens.all().end, Place::default());
        reader.outline
    }

    /// The class with this index, and then those around it.
    pub(crate) fn outwards(&self, class: usize) -> impl Iterator<Item = &Class> {
        std::iter::successors(self.classes.get(class), |inner| self.classes.get(inner.outer?))
    }
}

impl Reader<'_> {
    fn members(&mut self, range: Range<usize>, mut place: Place) {
        place.depth += 1;
        if place.depth <= MAX_DEPTH {
            for declaration in (self.dialect.split)(self.tokens, range) {
                self.declaration(declaration, &mut place);
            }
        }
    }

    /// Reads up to the token that shows what is declared.
    fn declaration(&mut self, range: Range<usize>, place: &mut Place) -> Option<()> {
        let tokens = self.tokens;
        let mut head = Head { start: range.start, annotations: Vec::new(), words: Vec::new() };
        let mut angles = 0_usize;
        let mut at = range.start;
        while let Some(token) = tokens.get(at).filter(|_| at < range.end) {
            // After a type, `[]` makes an array.
            if (head.words.is_empty() || !token.is("["))
                && let Some(end) = Annotation::read(tokens, at, &mut head.annotations)
            {
                at = end;
                continue;
            }
            let rest = at + 1..range.end;
            if token.is("<") || token.is(">") {
                angles = if token.is("<") { angles + 1 } else { angles.saturating_sub(1) };
            } else if angles > 0 {
            } else if token.is_any(&["package", "namespace"]) && !tokens.is_before(at, 1, "using") {
                self.namespace(rest, place);
                return None;
            } else if token.is("extern") && tokens.is(at + 2, "{") {
                self.members(tokens.inside(at + 2), place.clone());
                return None;
            } else if self.starts_class(at) {
                head.words.push(at);
                return self.class(head, rest, place);
            } else if token.is("operator") {
                let open = tokens.find(at + 2..range.end, "(")?;
                return self.method(head, at, tokens.inside(open), range.end, place);
            } else if token.is("(") && self.ends_in_name(&head) {
                let name_at = head.words.pop()?;
                return self.method(head, name_at, tokens.inside(at), range.end, place);
            } else if token.is("=") && tokens.is(at + 1, ">") {
                // C#'s `bool IsLocked => …` is a method without parameters.
                let name_at = head.words.pop()?;
                return self.method(head, name_at, at - 1..at - 1, range.end, place);
            } else if token.is_any(&["=", "{"]) {
                return None;
            } else {
                head.words.push(at);
            }
            at = tokens.after(at);
        }
        None
    }

    fn starts_class(&self, at: usize) -> bool {
        let is_keyword =
            |at| self.tokens.get(at).is_some_and(|it| it.is_any(self.dialect.class_words));
        // `enum class A` has two such words, and `struct A *make()` is a function.
        is_keyword(at)
            && !is_keyword(at + 1)
            && !self.tokens.is(at + 1, "(")
            && !self.tokens.is(at + 2, "*")
    }

    fn ends_in_name(&self, head: &Head) -> bool {
        let last = head.words.last().and_then(|&at| self.tokens.get(at));
        // Kotlin's names can be in backticks.
        last.is_some_and(|it| {
            it.kind != TokenKind::Mark && !NOT_NAMES.split(' ').any(|no| it.is(no))
        }) && self.dialect.function_word.is_none_or(|word| head.has_word(self.tokens, &[word]))
    }

    /// A namespace without braces lasts to the end of the file.
    fn namespace(&mut self, rest: Range<usize>, place: &mut Place) {
        let tokens = self.tokens;
        let open = tokens.find(rest.clone(), "{");
        let name = tokens.iter(rest.start..open.unwrap_or(rest.end)).filter(|it| !it.is(";"));
        let name = String::from_iter(name.map(|token| token.string()));
        match open {
            Some(open) if name.is_empty() => self.members(tokens.inside(open), place.clone()),
            Some(open) => {
                let scope = place.scope.inner(&name);
                self.members(tokens.inside(open), Place { scope, ..place.clone() });
            }
            None => place.scope = Scope::default().inner(&name),
        }
    }

    fn class(&mut self, head: Head, rest: Range<usize>, place: &Place) -> Option<()> {
        let tokens = self.tokens;
        let open = tokens.find(rest.clone(), "{");
        let mut words = tokens.outermost(rest.start..open.unwrap_or(rest.end));
        let name = tokens.get(words.next().unwrap_or(rest.start))?.string();
        let bases = words.filter_map(|at| tokens.word(at)).collect();
        let scope = place.scope.inner(&name);
        let class = Some(self.outline.classes.len());
        let inside = Place { scope: scope.clone(), class, depth: place.depth };
        let close = open.map(|open| tokens.inside(open).end);
        self.outline.classes.push(Class { head, name, scope, bases, outer: place.class, close });
        self.members(tokens.inside(open?), inside);
        Some(())
    }

    fn method(
        &mut self,
        head: Head,
        name_at: usize,
        parameters: Range<usize>,
        end: usize,
        place: &Place,
    ) -> Option<()> {
        let tokens = self.tokens;
        let after = parameters.end + 1;
        // In C++, `: a{1}, b{2} {` has braces before the body.
        let is_value = |at: usize| {
            tokens.after(at) < end && [",", "{"].iter().any(|it| tokens.is(tokens.after(at), it))
        };
        let start = (tokens.outermost(after..end))
            .find(|&at| tokens.is(at, "=") || (tokens.is(at, "{") && !is_value(at)))?;
        let is_arrow = tokens.is(start + 1, ">");
        let body = match tokens.is(start, "{") {
            true => Body::Block(tokens.inside(start)),
            // `= 0` and `= default` are no bodies.
            false if !is_arrow && self.dialect.function_word.is_none() => return None,
            false => {
                let end = end - usize::from(tokens.is(end - 1, ";"));
                let tokens = start + 1 + usize::from(is_arrow)..end;
                Body::Expression(Some(tokens).filter(|it| !it.is_empty())?)
            }
        };
        let name = tokens.get(name_at)?.string();
        let (tail, class) = (after..start, place.class);
        self.outline.methods.push(Method { head, name, name_at, parameters, tail, body, class });
        Some(())
    }
}

/// Declarations that end with a semicolon or a block.
pub(crate) fn by_semicolons(tokens: &Tokens<'_>, range: Range<usize>) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let (mut start, mut at) = (range.start, range.start);
    while at < range.end {
        if let Some(end) = end_of_directive(tokens, at) {
            start = if start == at { end } else { start };
            at = end;
            continue;
        }
        let next = tokens.after(at);
        let goes_on = || tokens.get(next).is_some_and(|it| it.is_any(&[",", "{", ".", ";"]));
        if tokens.is(at, ";") || (tokens.is(at, "{") && !goes_on()) {
            all.push(start..next);
            start = next;
        }
        at = next;
    }
    all
}

/// If a line for the preprocessor starts at `at`, the index after it.
pub(crate) fn end_of_directive(tokens: &Tokens<'_>, at: usize) -> Option<usize> {
    let starts_line = |at: usize| tokens.get(at).is_none_or(|token| token.indent.is_some());
    if !tokens.is(at, "#") || !starts_line(at) || tokens.is(at + 1, "[") {
        return None;
    }
    (at + 1..=tokens.all().end)
        .find(|&next| starts_line(next) && !tokens.is(next - 1, "\\"))
        .or(Some(tokens.all().end))
}
