//! Finds RSpec's examples, and minitest's methods, specs and `test "…"` blocks.

use std::ops::Range;

use super::blocks::{Blocks, end_of_line, is_keyword};
use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::languages::titles::unescaped;
use crate::lexer::{Quirk, Quote, Syntax, TokenKind, Tokens};
use crate::limits::MAX_DEPTH;

pub(crate) const SYNTAX: Syntax = Syntax {
    block_comments: &[("=begin", "=end")],
    quotes: &[Quote::LONG_DOUBLE.with_code(&["#{"]), Quote::LONG_SINGLE, Quote::new("`")],
    quirks: &[
        Quirk::Regexes,
        Quirk::Heredocs,
        Quirk::PercentQuotes,
        Quirk::DollarNames,
        Quirk::QuestionCharacters,
        Quirk::Pod,
    ],
    ..Syntax::HASH
};

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::SemicolonOrLine,
    skips: &[],
    failures: &["flunk", "raiseNotImplementedError"],
    short_circuits: &["asserttrue||", "assert(true||"],
    early_returns: &["returniftrue", "nextiftrue"],
    idle_words: &["assert_equal", "assert_nil", "be_truthy", "end", "eq", "eql", "puts", "refute"],
};

const GROUPS: &[&str] = &["describe", "context", "feature", "example_group"];
const SHARED: &[&str] = &["shared_examples", "shared_examples_for", "shared_context"];
const EXAMPLES: &[&str] = &["it", "specify", "example", "scenario", "test"];

/// A class or group that is open.
struct Group {
    end: usize,
    scope: Scope,
    /// The scope around it, if a constant is its title.
    around_constant: Option<Scope>,
    is_skipped: bool,
    is_class: bool,
}

/// A call such as `it "locks", :slow do … end`.
struct Call {
    /// Without the `x` or `f` that skips or focuses it.
    name: &'static str,
    /// With `%s` for each part that is computed.
    title: String,
    is_constant: bool,
    is_skipped: bool,
    block: Option<Range<usize>>,
}

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let blocks = Blocks::new(tokens);
    let mut found = Vec::new();
    let mut open = Vec::<Group>::new();
    let mut at = 0;
    while at < tokens.all().end {
        while open.pop_if(|group| group.end <= at).is_some() {}
        let outer = open.last();
        let scope = || outer.map(|it| it.scope.clone()).unwrap_or_default();
        let is_skipped = outer.is_some_and(|it| it.is_skipped);
        let mut next = at + 1;
        let mut group = None;
        if let Some((name, body)) = blocks.method(at) {
            let is_test = outer.is_some_and(|it| it.is_class)
                && name.starts_with("test_")
                && !tokens.is(at + 2, ".");
            let state = if is_test { state_of(tokens, &body) } else { TestState::NotATest };
            next = next.max(body.end);
            found.push(Found::new(scope(), name, state, body));
        } else if let Some(end) = blocks.end(at).filter(|_| opens_class(tokens, at)) {
            let name = tokens.code(at + 1..end_of_constant(tokens, at + 1));
            let scope = name.split("::").fold(scope(), |outer, name| outer.inner(name));
            group = Some(Group { end, scope, around_constant: None, is_skipped, is_class: true });
        } else if let Some(call) = Call::at(file, &blocks, at) {
            let is_skipped = is_skipped || call.is_skipped;
            // RSpec puts no space between a class and its `#method`.
            let joins = ["#", ".", "::"].iter().any(|mark| call.title.starts_with(mark));
            let (scope, title) = match outer.and_then(|it| it.around_constant.clone()) {
                Some(around) if joins && !EXAMPLES.contains(&call.name) => {
                    (around, format!("{}{}", scope().outwards().next().unwrap_or(""), call.title))
                }
                // A module around a group is no part of its name.
                _ if outer.is_some_and(|it| it.is_class) && !EXAMPLES.contains(&call.name) => {
                    (Scope::default(), call.title)
                }
                _ => (scope(), call.title),
            };
            if !EXAMPLES.contains(&call.name) {
                let inner = match SHARED.contains(&call.name) {
                    // They run within whichever group includes them.
                    true => Scope::default().inner("%s"),
                    false if title.is_empty() => scope.clone(),
                    false => scope.inner(&title),
                };
                let around_constant = call.is_constant.then_some(scope);
                let end = call.block.map_or(at, |block| block.end);
                group =
                    Some(Group { end, scope: inner, around_constant, is_skipped, is_class: false });
            } else if outer.is_some() && !title.is_empty() {
                let body = call.block.clone().unwrap_or_default();
                let is_skipped = is_skipped || call.block.is_none();
                let state = if is_skipped { TestState::Skipped } else { state_of(tokens, &body) };
                next = next.max(body.end);
                found.push(Found::new(scope, title, state, body));
            }
        }
        if open.len() < MAX_DEPTH {
            open.extend(group);
        }
        at = next;
    }
    found
}

fn opens_class(tokens: &Tokens<'_>, at: usize) -> bool {
    (tokens.is(at, "class") || tokens.is(at, "module")) && tokens.word(at + 1).is_some()
}

/// The index after `A::B`, which starts at `at`.
fn end_of_constant(tokens: &Tokens<'_>, mut at: usize) -> usize {
    while tokens.is(at + 1, ":") && tokens.is(at + 2, ":") {
        at += 3;
    }
    at + 1
}

/// A test is skipped by a `skip` or `pending` that is under no condition.
fn state_of(tokens: &Tokens<'_>, body: &Range<usize>) -> TestState {
    let margin = tokens.get(body.start).and_then(|first| first.indent);
    let skips = |at: usize| {
        let is_condition = |at| tokens.get(at).is_some_and(|it| it.is_any(&["if", "unless"]));
        tokens.get(at).is_some_and(|it| {
            it.is_any(&["skip", "pending", "omit"]) && {
                at == body.start || (it.indent.is_some() && it.indent == margin)
            }
        }) && is_call(tokens, at)
            && !tokens.outermost(at..end_of_line(tokens, at).min(body.end)).any(is_condition)
    };
    if body.clone().any(skips) { TestState::Skipped } else { HOLLOW.state_of(tokens, body.clone()) }
}

/// Whether the word at `at` is called, and is no variable that is set or used.
fn is_call(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_operator = |next: usize| {
        tokens.get(next).is_some_and(|it| {
            it.kind == TokenKind::Mark
                && it.indent.is_none()
                && !it.is_any(&["(", "{", "}", ":", ";"])
        })
    };
    !is_operator(at + 1)
}

impl Call {
    fn at(file: &SourceFile<'_>, blocks: &Blocks<'_>, at: usize) -> Option<Self> {
        let tokens = file.tokens;
        let word = tokens.get(at).filter(|token| token.kind == TokenKind::Word)?;
        let known = || [GROUPS, SHARED, EXAMPLES].into_iter().flatten();
        let named = |text: &[u8]| known().find(|name| name.as_bytes() == text).copied();
        let marked = || named(word.text.strip_prefix(b"x").or(word.text.strip_prefix(b"f"))?);
        let name = named(word.text).or_else(marked)?;
        let is_first = word.indent.is_some()
            || ["{", "do", ";", "|"].iter().any(|mark| tokens.is_before(at, 1, mark));
        let is_ours = tokens.is_before(at, 2, "RSpec") || (is_first && is_keyword(tokens, at));
        if !is_ours || !is_call(tokens, at) {
            return None;
        }
        let has_parentheses = tokens.is(at + 1, "(") && tokens.touches_previous(at + 1);
        let line = at + 1..end_of_line(tokens, at);
        let opens = |&open: &usize| {
            let follows_name = open == tokens.after(at + usize::from(has_parentheses));
            (tokens.is(open, "do") && blocks.end(open).is_some())
                || (tokens.is(open, "{") && follows_name)
        };
        let open = tokens.outermost(line.clone()).find(opens);
        let arguments = match has_parentheses {
            true => tokens.inside(at + 1),
            false => line.start..open.unwrap_or(line.end),
        };
        let block = open.and_then(|open| {
            let end = blocks.end(open)?;
            let parameters = tokens.is(open + 1, "|").then(|| tokens.find(open + 2..end, "|"));
            Some(parameters.flatten().unwrap_or(open) + 1..end)
        });
        let arguments = split_arguments(file, arguments);
        let is_constant = |argument: &Range<usize>| {
            end_of_constant(tokens, argument.start) == argument.end
                && is_class_name(tokens, argument)
        };
        let first = arguments.first();
        let mut title = first.map(|it| title_of(file, it.clone())).unwrap_or_default();
        // `describe Lock, "when new"`
        let second = arguments.get(1).filter(|it| tokens.literal(it.start).is_some());
        if let Some(more) =
            second.filter(|_| GROUPS.contains(&name)).map(|it| title_of(file, it.clone()))
        {
            let joins = first.is_some_and(is_constant) && more.starts_with(['#', '.', ':']);
            title = [title, more].join(if joins { "" } else { " " });
        }
        let is_flag = |argument: &Range<usize>| {
            let code = tokens.code(argument.clone()).replace("=>", ":");
            let (key, value) =
                code.trim_start_matches(':').split_once(':').unwrap_or((&code, "true"));
            ["skip", "pending"].contains(&key.trim_start_matches(':'))
                && ["true", "\"\""].contains(&value)
        };
        let is_titled = first.is_some_and(|it| tokens.literal(it.start).is_some());
        (block.is_some() || is_titled).then(|| Self {
            name,
            title,
            is_constant: second.is_none() && first.is_some_and(is_constant),
            is_skipped: word.text.starts_with(b"x") || arguments.iter().skip(1).any(is_flag),
            block,
        })
    }
}

fn is_class_name(tokens: &Tokens<'_>, argument: &Range<usize>) -> bool {
    let last = tokens.word(argument.end - 1).unwrap_or_default();
    // `ROLES` holds a value, and `Lock`, `IO` and `URI` are classes.
    last.starts_with(char::is_uppercase) && (last.contains(char::is_lowercase) || last.len() <= 4)
}

/// Cuts at the commas, but for those in a string's `#{…}`.
fn split_arguments(file: &SourceFile<'_>, range: Range<usize>) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let (mut start, mut is_in_string) = (range.start, false);
    for at in file.tokens.outermost(range.clone()) {
        if file.tokens.literal(at).is_some() {
            is_in_string = opens_code(file, at);
        } else if file.tokens.is(at, ",") && !is_in_string {
            all.push(start..at);
            start = at + 1;
        }
    }
    all.push(start..range.end);
    all.retain(|argument| !argument.is_empty());
    all
}

/// Whether `#{` follows the text of the literal at `at`.
fn opens_code(file: &SourceFile<'_>, at: usize) -> bool {
    file.bytes[file.token_bytes(at).end..].starts_with(b"#{")
}

/// What an argument adds to a description.
fn title_of(file: &SourceFile<'_>, argument: Range<usize>) -> String {
    let tokens = file.tokens;
    if tokens.literal(argument.start).is_none() {
        let code = tokens.code(argument.clone());
        let is_symbol = tokens.is(argument.start, ":") && argument.len() == 2;
        let is_class = end_of_constant(tokens, argument.start) == argument.end
            && is_class_name(tokens, &argument);
        return match tokens.word(argument.end - 1) {
            _ if is_class => code,
            Some(name) if is_symbol => name,
            _ => "%s".into(),
        };
    }
    let mut title = String::new();
    let mut is_in_code = false;
    for at in tokens.outermost(argument) {
        let resumes = || file.bytes[..file.token_bytes(at).start].ends_with(b"}");
        match tokens.literal(at).filter(|_| !is_in_code || resumes()) {
            Some(text) => {
                let is_single = file.bytes[..file.token_bytes(at).start].ends_with(b"'");
                // Between single quotes, `\n` is two characters.
                let kept = text.replace(r"\\", "\\").replace(r"\'", "'").replace('\\', r"\\");
                title += if is_single { &kept } else { &text };
                is_in_code = opens_code(file, at);
                title += if is_in_code { "%s" } else { "" };
            }
            None if is_in_code || tokens.is(at, "+") || tokens.is(at, "\\") => {}
            None if title.ends_with("%s") => {}
            None => title += "%s",
        }
    }
    unescaped(&title)
}
