//! JavaScript and TypeScript tests: Jest, Vitest, Mocha, Playwright, Deno and `node:test`.

use std::ops::Range;

use super::hollow::{self, Ends};
use super::tokens::{TokenKind, Tokens};
use super::{Found, TestState};
use crate::text::{MAX_DEPTH, one_line};

const SUITES: [&str; 6] = ["describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"];
const CASES: [&str; 6] = ["it", "test", "specify", "xit", "xtest", "fit"];
const SKIPPING: [&str; 5] = ["skip", "todo", "fixme", "fails", "failing"];
const MAX_MODIFIERS: usize = 8;
/// Modifiers that take arguments of their own.
const CALLED: [&str; 4] = ["each", "for", "skipIf", "runIf"];
/// What hangs off `test` and takes a title, but is no test.
const NOT_CASES: [&str; 7] =
    ["step", "use", "extend", "beforeEach", "afterEach", "beforeAll", "afterAll"];

/// A call such as `it.skip.each(rows)("title", …)`.
struct Call {
    is_suite: bool,
    skipped: bool,
    only: bool,
    title: String,
    arguments: Range<usize>,
    /// The arguments after the title.
    body: Range<usize>,
}

pub(super) fn find(tokens: &Tokens<'_>) -> Vec<Found> {
    let (mut found, mut open) = (Vec::new(), Vec::<Call>::new());
    for index in tokens.all() {
        while open.pop_if(|suite| suite.arguments.end <= index).is_some() {}
        let Some(mut call) = call_at(tokens, index).filter(|_| open.len() < MAX_DEPTH) else {
            continue;
        };
        call.skipped |= open.last().is_some_and(|suite| suite.skipped);
        call.only |= open.last().is_some_and(|suite| suite.only);
        if !call.is_suite {
            let state = if call.skipped {
                TestState::Skipped
            } else {
                judge_callback(tokens, &call.arguments)
            };
            let scope = super::scope(open.iter().map(|suite| &suite.title));
            found
                .push((call.only, Found::new(scope, call.title.clone(), state, call.body.clone())));
        }
        open.push(call);
    }
    // `.only` on one test skips all the others in its file.
    let focused = found.iter().any(|(only, _)| *only);
    let settle = |(only, mut test): (bool, Found)| {
        if focused && !only {
            test.definition.state = TestState::Skipped;
        }
        test
    };
    found.into_iter().map(settle).collect()
}

fn call_at(tokens: &Tokens<'_>, index: usize) -> Option<Call> {
    let first = tokens.get(index).filter(|token| token.is_any(&SUITES) || token.is_any(&CASES))?;
    // `regex.test("x")` is no test, but `Deno.test` and the `t.test` of `node:test` are.
    if index >= 2 && tokens.is(index - 1, ".") && !tokens.get(index - 2)?.is_any(&["Deno", "t"]) {
        return None;
    }
    let mut is_suite = first.is_any(&SUITES);
    let (mut skipped, mut only) = (first.text.starts_with(b"x"), first.text.starts_with(b"f"));
    let mut at = index + 1;
    for _ in 0..MAX_MODIFIERS {
        if !tokens.is(at, ".") {
            break;
        }
        let modifier = tokens.get(at + 1)?;
        is_suite |= modifier.is("describe");
        skipped |= modifier.is_any(&SKIPPING) || modifier.is("ignore");
        only |= modifier.is("only");
        at += 2;
        if modifier.is_any(&CALLED) {
            at = arguments_of_modifier(tokens, at);
            let condition = tokens.code(tokens.inside(at));
            skipped |= (modifier.is("skipIf") && condition == "true")
                || (modifier.is("runIf") && condition == "false");
            at = tokens.after(at);
        } else if modifier.is_any(&NOT_CASES) {
            return None;
        }
    }
    let title = tokens.get(at + 1).filter(|_| tokens.is(at, "("))?;
    let arguments = tokens.inside(at);
    if title.kind != TokenKind::Literal && !is_suite {
        let is_deno = tokens.is_before(index, 2, "Deno");
        let call = deno_test(tokens, arguments).filter(|_| is_deno)?;
        return Some(Call { skipped: skipped || call.skipped, only: only || call.only, ..call });
    }
    let comma = tokens.find(arguments.clone(), ",");
    // `fit("cover")` has no callback, so it is the project's own function and focuses nothing.
    only &= comma.is_some();
    let options = tokens
        .outermost(arguments.clone())
        .filter(|&at| tokens.is(at, "{") && tokens.is(at - 1, ","));
    skipped |= options.map(|at| tokens.code(tokens.inside(at))).any(|options| {
        options
            .split(',')
            .any(|option| ["skip:true", "skip:\"\"", "todo:true", "todo:\"\""].contains(&option))
    });
    let title = if is_suite { title.string() } else { whole_title(tokens, &arguments) };
    let title = one_line(&title.replace("\\'", "'").replace("\\\"", "\""));
    let body = comma.map_or(0..0, |comma| comma + 1..arguments.end);
    Some(Call { is_suite, skipped, only, title, arguments, body })
}

/// The arguments of `Deno.test(function name() { … })` or `Deno.test({ name: "…", fn() { … } })`.
fn deno_test(tokens: &Tokens<'_>, arguments: Range<usize>) -> Option<Call> {
    let start = arguments.start + usize::from(tokens.is(arguments.start, "async"));
    if tokens.is(start, "function") {
        let title = tokens.word(start + 1)?;
        let body = start + 2..arguments.end;
        return Some(Call { is_suite: false, skipped: false, only: false, title, arguments, body });
    }
    let fields = tokens.inside(start);
    let field = |name| tokens.find(fields.clone(), name);
    let is_set = |name| field(name).is_some_and(|at| tokens.is(at + 2, "true"));
    let arguments = field("fn").map_or(arguments, |at| at..fields.end);
    Some(Call {
        is_suite: false,
        skipped: is_set("ignore"),
        only: is_set("only"),
        title: whole_title(tokens, &(field("name")? + 2..fields.end)),
        body: arguments.clone(),
        arguments,
    })
}

/// The first argument, with `%s` for each value that a template or a `+` puts in it.
fn whole_title(tokens: &Tokens<'_>, arguments: &Range<usize>) -> String {
    let (mut title, mut in_value) = (String::new(), false);
    let pieces = tokens.outermost(arguments.clone()).filter_map(|at| tokens.get(at));
    for piece in pieces.take_while(|piece| !piece.is(",")).filter(|piece| !piece.is("+")) {
        let is_text = piece.kind == TokenKind::Literal;
        if is_text {
            title.push_str(&piece.string());
        } else if !in_value {
            title.push_str("%s");
        }
        in_value = !is_text;
    }
    title
}

/// Steps over type arguments to the `(`, or over a template table to its last piece.
fn arguments_of_modifier(tokens: &Tokens<'_>, from: usize) -> usize {
    let Some(first) = tokens.get(from).filter(|first| !first.is("(")) else { return from };
    let is_table = first.kind == TokenKind::Literal;
    let is_literal =
        |at: usize| tokens.get(at).is_some_and(|token| token.kind == TokenKind::Literal);
    tokens
        .outermost(from..tokens.all().end)
        .take_while(|&at| tokens.get(at).is_some_and(|token| !token.is_any(&CALLED)))
        .find(
            |&at| {
                if is_table { is_literal(at) && tokens.is(at + 1, "(") } else { tokens.is(at, "(") }
            },
        )
        .unwrap_or(from)
}

fn judge_callback(tokens: &Tokens<'_>, arguments: &Range<usize>) -> TestState {
    let outermost = tokens.outermost(arguments.clone());
    let arrow =
        outermost.clone().find(|&at| tokens.is(at, "=") && tokens.is(at + 1, ">")).map(|at| at + 2);
    let block = outermost
        .clone()
        .skip_while(|&at| !tokens.is(at, "function") && !tokens.is(at, "fn"))
        .find(|&at| tokens.is(at, "{"));
    match arrow.or(block) {
        Some(at) if tokens.is(at, "{") => {
            hollow::judge(tokens, tokens.inside(at), Ends::SemicolonOrLine)
        }
        Some(at) => hollow::judge(tokens, at..arguments.end, Ends::Semicolon),
        // A title alone is a pending test; otherwise the function is defined elsewhere.
        None if outermost.filter(|&at| !tokens.is(at, ",")).count() < 2 => TestState::Skipped,
        None => TestState::Runs,
    }
}
