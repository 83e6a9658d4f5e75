//! Empties the functions, methods and arrow functions of JavaScript and TypeScript.

use std::ops::Range;

use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::lexer::{TokenKind, Tokens};
use crate::limits::MAX_DEPTH;

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    test_code,
    condition: |tokens, at| {
        (tokens.is(at, "if") && tokens.is(at + 1, "(")).then(|| tokens.inside(at + 1))
    },
    negation: "!(",
    opposites: &[
        ("true", "false"),
        ("false", "true"),
        ("===", "!=="),
        ("!==", "==="),
        ("&&", "||"),
        ("||", "&&"),
    ],
    is_assertion,
    select_tests: |_| None,
};

/// A condition that is true, though no type checker or linter can tell.
const ALWAYS: &str = "Math.PI";
/// Words before parentheses and a block that make no function.
const STATEMENTS: [&str; 7] = ["if", "for", "while", "switch", "catch", "with", "await"];
/// Marks at a line's end, or at the next one's start, after which a type or expression goes on.
const JOINS: [&str; 9] = ["|", "&", "?", ":", ".", "=", "<", "+", "extends"];

/// What the brackets around some tokens are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Class,
    Other,
}

struct Finder<'a> {
    file: &'a SourceFile<'a>,
    tokens: &'a Tokens<'a>,
    has_types: bool,
    found: Vec<Function>,
}

fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let has_types = file.path.extension().to_lowercase().contains("ts");
    let mut finder = Finder { file, tokens: file.tokens, has_types, found: Vec::new() };
    finder.search(file.tokens.all(), Within::Other, false, 0);
    finder.found
}

impl Finder<'_> {
    fn search(&mut self, range: Range<usize>, within: Within, is_in_function: bool, depth: usize) {
        let tokens = self.tokens;
        let mut at = range.start;
        let mut next_braces = Within::Other;
        while at < range.end && depth < MAX_DEPTH {
            if let Some(end) = self.type_end(at..range.end, within) {
                at = end;
            } else if let Some((arrow, body)) = self.head_end(at..range.end) {
                at = self.add(at, arrow, body..range.end, is_in_function, depth);
            } else {
                if tokens.is(at, "class")
                    && !tokens.is_before(at, 1, ".")
                    && !tokens.is(at + 1, ":")
                {
                    next_braces = Within::Class;
                }
                let inner = match tokens.is(at, "{") {
                    true => std::mem::replace(&mut next_braces, Within::Other),
                    false => Within::Other,
                };
                self.search(tokens.inside(at), inner, is_in_function, depth + 1);
                at = tokens.after(at);
            }
        }
    }

    fn is_arrow(&self, at: usize) -> bool {
        self.tokens.is(at, "=") && self.tokens.is(at + 1, ">")
    }

    /// Whether a new statement starts at `at`, though no semicolon came before it.
    fn starts_statement(&self, at: usize) -> bool {
        let is_join = |at: usize| self.tokens.get(at).is_some_and(|it| it.is_any(&JOINS));
        self.tokens.get(at).is_some_and(|it| it.indent.is_some())
            && !is_join(at)
            && !is_join(at - 1)
            && !at.checked_sub(2).is_some_and(|at| self.is_arrow(at))
    }

    /// Where the type ends that starts `range`, if one does. `() => void` is no function there.
    fn type_end(&self, range: Range<usize>, within: Within) -> Option<usize> {
        let (tokens, at) = (self.tokens, range.start);
        let token = tokens.get(at).filter(|_| self.has_types)?;
        let is_declaration = token.is_any(&["type", "interface", "declare"])
            && tokens
                .get(at + 1)
                .is_some_and(|it| it.kind == TokenKind::Word && it.indent.is_none());
        let is_annotation = token.is(":")
            && (["const", "let", "var"].iter().any(|word| tokens.is_before(at, 2, word))
                || within == Within::Class);
        let ends = |&at: &usize| {
            let is_value = is_annotation && tokens.is(at, "=") && !self.is_arrow(at);
            tokens.is(at, ";") || is_value || self.starts_statement(at)
        };
        (is_declaration || is_annotation)
            .then(|| tokens.outermost(at + 1..range.end).find(ends).unwrap_or(range.end))
    }

    /// If `range` starts with a function's parameters: whether it is an arrow function, and where
    /// its body starts.
    fn head_end(&self, range: Range<usize>) -> Option<(bool, usize)> {
        let (tokens, at) = (self.tokens, range.start);
        let mut next = tokens.after(at);
        if !tokens.is(at, "(") {
            let is_parameter = tokens.get(at)?.kind == TokenKind::Word && self.is_arrow(next);
            return is_parameter.then_some((true, next + 2));
        }
        if self.has_types && tokens.is(next, ":") {
            let mut angles = 0;
            // Braces that follow one of these are an object type.
            let opens_type =
                |at: usize| tokens.get(at - 1).is_some_and(|it| it.is_any(&JOINS) || it.is("is"));
            let ends = |&at: &usize| {
                angles += i32::from(tokens.is(at, "<"));
                angles -= i32::from(tokens.is(at, ">") && !tokens.is(at - 1, "="));
                let is_own_arrow = self.is_arrow(at) && !tokens.is(at - 1, ")");
                let is_body = is_own_arrow || (tokens.is(at, "{") && !opens_type(at));
                tokens.is(at, ";")
                    || (angles <= 0 && (is_body || tokens.is(at, ",") || self.starts_statement(at)))
            };
            next = tokens.outermost(next + 1..range.end).take(200).find(ends)?;
        }
        if self.is_arrow(next) {
            return Some((true, next + 2));
        }
        let before = tokens.get(at.checked_sub(1)?)?;
        let is_named = before.kind != TokenKind::Mark || before.is_any(&["*", ">", "]"]);
        let is_base_class = tokens.is_before(at, 2, "extends");
        (tokens.is(next, "{") && is_named && !before.is_any(&STATEMENTS) && !is_base_class)
            .then_some((false, next))
    }

    /// Adds the function whose parameters are at `head`, and whose body starts `rest`. Returns where
    /// the search goes on.
    fn add(
        &mut self,
        head: usize,
        is_arrow: bool,
        rest: Range<usize>,
        is_in_function: bool,
        depth: usize,
    ) -> usize {
        let (tokens, body) = (self.tokens, rest.start);
        let (name_at, name) = self.name_before(head);
        if is_arrow && !tokens.is(body, "{") {
            // Within a function, so short a callback is a part of that function.
            if is_in_function {
                return body;
            }
            let ends =
                |&at: &usize| tokens.is(at, ",") || tokens.is(at, ";") || self.starts_statement(at);
            let end = tokens.outermost(rest.clone()).skip(1).find(ends).unwrap_or(rest.end);
            let at = self.file.token_bytes(body - 1).end;
            let returning = |value: &str| {
                let choice = format!(" {ALWAYS} ? {} :", self.of_any_type(value));
                vec![Rewrite::returning(value, vec![Splice::insert(at, choice)])]
            };
            let (harmless, other) = (returning("undefined"), returning("true"));
            self.found.push(Function { name, tokens: name_at..end, harmless, other, panic: None });
            self.search(body..end, Within::Other, true, depth + 1);
            return end;
        }
        let inside = tokens.inside(body);
        let inner = self.found.len();
        self.search(inside.clone(), Within::Other, true, depth + 1);
        let has_own = |word: &str, needs_value: bool| {
            let is_own = |at: &usize| !self.found[inner..].iter().any(|it| it.tokens.contains(at));
            let has_value = |at: &usize| {
                tokens.get(at + 1).is_some_and(|it| it.indent.is_none() && !it.is_any(&[";", "}"]))
            };
            let mut found = inside.clone().filter(|&at| tokens.is(at, word));
            found.any(|at| (!needs_value || has_value(&at)) && is_own(&at))
        };
        let is_constructor = name == "constructor";
        // A constructor must call `super` before it returns.
        let super_call = tokens.find(inside.clone(), "super").filter(|_| is_constructor);
        let last = super_call.map_or(body, |at| tokens.after(at + 1) - 1);
        let last = last + usize::from(tokens.is(last + 1, ";"));
        let guarded = |code: &str| {
            let has_line = tokens.get(last + 1).is_some_and(|it| it.indent.is_some());
            let semicolon = if last != body && !has_line { ";" } else { "" };
            vec![self.file.statement_after(last, &format!("{semicolon}if ({ALWAYS}) {code}"))]
        };
        let returning = |value: &str| {
            Rewrite::returning(value, guarded(&format!("return {};", self.of_any_type(value))))
        };
        let nothing = || Rewrite::returning("", guarded("return;"));
        let (harmless, other) = if has_own("yield", false) {
            let splices = guarded(&format!("{{ yield {}; return; }}", self.of_any_type("true")));
            (nothing(), Some(Rewrite { effect: "only yields `true`".into(), splices }))
        } else if has_own("return", true) && !is_constructor {
            (returning("undefined"), Some(returning("true")))
        } else {
            (nothing(), None)
        };
        if !inside.is_empty() {
            self.found.push(Function {
                name,
                tokens: name_at..tokens.after(body),
                harmless: vec![harmless],
                other: Vec::from_iter(other),
                panic: None,
            });
        }
        tokens.after(body)
    }

    /// The name that is nearest before the parameters at `head`, with its place.
    fn name_before(&self, head: usize) -> (usize, String) {
        let tokens = self.tokens;
        let mut angles = 0;
        for at in (head.saturating_sub(30)..head).rev() {
            angles += i32::from(tokens.is(at, ">") && !tokens.is_before(at, 1, "="));
            angles -= i32::from(tokens.is(at, "<"));
            let name = tokens.word(at).or(tokens.literal(at)).filter(|_| angles == 0);
            if let Some(name) = name.filter(|name| name != "async" && name != "function") {
                return (at, name);
            }
            if angles == 0 && tokens.get(at).is_some_and(|it| it.is_any(&[";", "{", "}", ",", "("]))
            {
                break;
            }
        }
        (head, String::new())
    }

    /// `value`, written so that a type checker takes it for any type.
    fn of_any_type(&self, value: &str) -> String {
        if self.has_types { format!("{value} as never") } else { value.to_owned() }
    }
}

/// The block of `if (import.meta.vitest)`, and suites with their hooks.
fn test_code(file: &SourceFile<'_>) -> Vec<Range<usize>> {
    let tokens = file.tokens;
    let part = |at: usize| {
        let end = tokens.after(at + 1);
        let is_for_tests =
            tokens.is(at, "if") && tokens.code(tokens.inside(at + 1)) == "import.meta.vitest";
        let is_suite = tokens.get(at)?.is_any(&["describe", "suite", "beforeEach", "beforeAll"]);
        if is_for_tests { Some(at..tokens.after(end)) } else { is_suite.then_some(at..end) }
    };
    tokens.outermost(tokens.all()).filter_map(part).collect()
}

fn is_assertion(tokens: &Tokens<'_>, at: usize) -> bool {
    let Some(word) = tokens.word(at) else { return false };
    // Testing Library's queries throw if they find nothing.
    let is_query =
        ["getBy", "getAllBy", "findBy", "findAllBy"].iter().any(|it| word.starts_with(it));
    let passes_error = word == "done" && tokens.is(at + 1, "(") && !tokens.is(at + 2, ")");
    is_query || passes_error || word == "throw"
}
