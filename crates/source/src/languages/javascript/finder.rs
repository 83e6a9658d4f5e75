//! Finds the tests of Jest, Vitest, Mocha, Playwright, Deno and `node:test`.

use std::ops::Range;

use super::options::Options;
use super::titles::one_line;
use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::lexer::{Quirk, Quote, Syntax, TokenKind, Tokens};
use crate::limits::MAX_DEPTH;

/// TypeScript has no JSX, since `<T>value` is a cast there.
pub(crate) const TYPESCRIPT: Syntax = Syntax {
    quotes: &[Quote::DOUBLE, Quote::SINGLE, Quote::multiline("`").with_code(&["${"])],
    quirks: &[Quirk::Regexes],
    ..Syntax::C_LIKE
};

pub(super) const WITH_JSX: Syntax = Syntax { quirks: &[Quirk::Regexes, Quirk::Jsx], ..TYPESCRIPT };

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::SemicolonOrLine,
    skips: &[
        "ctx.skip()",
        "t.skip()",
        "t.skip(\"\")",
        "t.todo(",
        "test.fixme()",
        "test.skip()",
        "test.skip(true",
        "this.skip(",
    ],
    failures: &["assert.fail(", "expect.fail(", "thrownewError(\"\")"],
    short_circuits: &["assert(true||", "expect(true||"],
    early_returns: &["if(true){return", "if(true)return"],
    idle_words: &[
        "assertions",
        "console",
        "deepEqual",
        "deepStrictEqual",
        "done",
        "Promise",
        "resolve",
        "strictEqual",
        "toBe",
        "toBeDefined",
        "toBeFalsy",
        "toBeNull",
        "toBeTruthy",
        "toEqual",
        "toStrictEqual",
        "undefined",
    ],
};

/// For an arrow function whose body is one expression, which may span lines.
const HOLLOW_EXPRESSION: HollowRules =
    HollowRules { statement_end: StatementEnd::Semicolon, ..HOLLOW };

pub(super) const SUITES: [&str; 6] =
    ["describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"];
pub(super) const CASES: [&str; 6] = ["it", "test", "specify", "xit", "xtest", "fit"];
/// Modifiers that skip a test, or expect it to fail.
const SKIPPING: [&str; 8] =
    ["skip", "todo", "fixme", "ignore", "fail", "fails", "failing", "expectFailure"];
const MAX_MODIFIERS: usize = 8;
const MAX_ALIASES: usize = 32;
/// Modifiers that take arguments of their own.
const TAKING_ARGUMENTS: [&str; 4] = ["each", "for", "skipIf", "runIf"];
/// Members of `test` that take a title, but declare no test.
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

/// A suite or test whose arguments have not ended yet.
struct OpenCall {
    call: Call,
    /// Of the tests inside it.
    scope: Scope,
    /// How many tests were found before it.
    first: usize,
    /// A statement inside it has switched it off, with the tests that came before that statement.
    is_switched_off: bool,
}

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let options = Options::of_file(tokens);
    let mut found = Vec::<Found>::new();
    let mut open = Vec::<OpenCall>::new();
    let mut focused = Vec::new();
    let mut is_file_off = false;
    let aliases = aliases(file);
    for index in 0..=tokens.all().end {
        while let Some(ended) = open.pop_if(|outer| outer.call.arguments.end <= index) {
            if ended.is_switched_off {
                found[ended.first..].iter_mut().for_each(skip);
            }
        }
        if is_failure_expected(tokens, index) {
            *open.last_mut().map_or(&mut is_file_off, |outer| &mut outer.is_switched_off) = true;
            continue;
        }
        let Some(mut call) = call_at(tokens, index, &aliases).filter(|_| open.len() < MAX_DEPTH)
        else {
            continue;
        };
        // Within a test, `test.set("Accept", …)` is a method of some variable.
        let is_in_test = open.last().is_some_and(|outer| !outer.call.is_suite);
        if is_in_test && tokens.is(index + 1, ".") && !call.skipped && !call.only {
            continue;
        }
        call.skipped |= options.disable(call.arguments.clone())
            || open.last().is_some_and(|outer| outer.call.skipped);
        call.only |= open.last().is_some_and(|outer| outer.call.only);
        let outer = open.last().map(|outer| outer.scope.clone()).unwrap_or_default();
        let scope = outer.inner(&call.title);
        let first = found.len();
        if !call.is_suite {
            let state = if call.skipped {
                TestState::Skipped
            } else {
                callback_state(tokens, &call.arguments)
            };
            found.push(Found::new(outer, call.title.clone(), state, call.body.clone()));
            focused.push(call.only);
        }
        open.push(OpenCall { call, scope, first, is_switched_off: false });
    }
    // `.only` on one test skips all the others in its file.
    let has_focus = focused.contains(&true);
    for (test, is_focused) in found.iter_mut().zip(focused) {
        if is_file_off || (has_focus && !is_focused) {
            skip(test);
        }
    }
    found
}

fn skip(test: &mut Found) {
    test.definition.state = TestState::Skipped;
}

/// Whether Playwright's `test.fail()` or `test.fail(condition, …)` stands at `index`. It applies to
/// the test, suite or file around it. The report calls an expected failure a pass, so it counts
/// under any condition.
fn is_failure_expected(tokens: &Tokens<'_>, index: usize) -> bool {
    (index..).zip(["test", ".", "fail", "("]).all(|(at, code)| tokens.is(at, code))
        && !tokens.is_before(index, 1, ".")
        && tokens.literal(index + 4).is_none()
        // tape's `test.fail(error)` fails the test there and then.
        && (tokens.is(index + 4, ")") || tokens.find(tokens.inside(index + 3), ",").is_some())
}

/// The file's other names for `test`: `const dbTest = test.extend(…)` and `import { test as check }`.
fn aliases(file: &SourceFile<'_>) -> Vec<String> {
    let tokens = file.tokens;
    let mut aliases = Vec::<String>::new();
    let marks = [".extend", "test as ", "it as "];
    if !marks.iter().any(|mark| memchr::memmem::find(file.bytes, mark.as_bytes()).is_some()) {
        return aliases;
    }
    for at in tokens.all() {
        let is_known = || {
            ["test", "it"]
                .into_iter()
                .chain(aliases.iter().map(String::as_str))
                .any(|it| tokens.is(at, it))
        };
        let alias = if tokens.is(at + 1, "as") && is_known() {
            tokens.word(at + 2)
        } else if tokens.is(at + 2, "extend") && tokens.is_before(at, 1, "=") && is_known() {
            at.checked_sub(2).and_then(|name| tokens.word(name))
        } else {
            None
        };
        aliases.extend(alias.filter(|_| aliases.len() < MAX_ALIASES));
    }
    aliases
}

/// The test or suite whose declaration starts at `index`.
fn call_at(tokens: &Tokens<'_>, index: usize, aliases: &[String]) -> Option<Call> {
    let first = tokens.get(index)?;
    let is_known = first.is_any(&SUITES) || first.is_any(&CASES);
    if !is_known && !aliases.iter().any(|alias| first.is(alias)) {
        return None;
    }
    // `regex.test("x")` is no test, but `Deno.test` and the `t.test` of `node:test` are.
    if index >= 2 && tokens.is(index - 1, ".") && !tokens.get(index - 2)?.is_any(&["Deno", "t"]) {
        return None;
    }
    let mut is_suite = first.is_any(&SUITES);
    let mut skipped = is_known && first.text.starts_with(b"x");
    let mut only = is_known && first.text.starts_with(b"f");
    let mut at = index + 1;
    for _ in 0..MAX_MODIFIERS {
        if !tokens.is(at, ".") {
            break;
        }
        let modifier = tokens.get(at + 1)?;
        is_suite |= modifier.is("describe");
        skipped |= modifier.is_any(&SKIPPING);
        only |= modifier.is("only");
        at += 2;
        if modifier.is_any(&TAKING_ARGUMENTS) {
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
    let mut title = String::new();
    let mut in_value = false;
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
        .take_while(|&at| tokens.get(at).is_some_and(|token| !token.is_any(&TAKING_ARGUMENTS)))
        .find(
            |&at| {
                if is_table { is_literal(at) && tokens.is(at + 1, "(") } else { tokens.is(at, "(") }
            },
        )
        .unwrap_or(from)
}

/// Whether the function among `arguments` runs, skips itself, or is hollow.
fn callback_state(tokens: &Tokens<'_>, arguments: &Range<usize>) -> TestState {
    let outermost = tokens.outermost(arguments.clone());
    let arrow =
        outermost.clone().find(|&at| tokens.is(at, "=") && tokens.is(at + 1, ">")).map(|at| at + 2);
    let block = outermost
        .clone()
        .skip_while(|&at| !tokens.is(at, "function") && !tokens.is(at, "fn"))
        .find(|&at| tokens.is(at, "{"));
    match arrow.or(block) {
        Some(at) if tokens.is(at, "{") => HOLLOW.state_of(tokens, tokens.inside(at)),
        Some(at) => HOLLOW_EXPRESSION.state_of(tokens, at..arguments.end),
        // A title alone is a pending test; otherwise the function is defined elsewhere.
        None if outermost.filter(|&at| !tokens.is(at, ",")).count() < 2 => TestState::Skipped,
        None => TestState::Runs,
    }
}
