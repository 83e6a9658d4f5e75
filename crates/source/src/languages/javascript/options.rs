//! The options of a JavaScript test or suite, as in `test("title", { skip: true }, …)`.

use std::collections::HashSet;
use std::ops::Range;

use crate::lexer::{TokenKind, Tokens};

/// Options that skip a test. They count only with a constant value, since the report shows whether
/// any other skip was taken.
const SKIPS: [&str; 2] = ["skip", "todo"];
/// Options that expect a test to fail. The report calls that a pass, so they count under any
/// condition.
const EXPECTED_FAILURES: [&str; 2] = ["fails", "expectFailure"];

/// The options objects of one file.
pub(super) struct Options<'a> {
    tokens: &'a Tokens<'a>,
    /// The variables that hold options under which a test does not count.
    disabling: HashSet<&'a [u8]>,
}

impl<'a> Options<'a> {
    pub(super) fn of_file(tokens: &'a Tokens<'a>) -> Self {
        let mut options = Self { tokens, disabling: HashSet::new() };
        for at in tokens.all().filter(|&at| tokens.is(at, "=") && tokens.is(at + 1, "{")) {
            // `const name: Type = {` has its name further back.
            let back = if tokens.is_before(at, 2, ":") { 3 } else { 1 };
            if options.object_disables(at + 1) {
                let name = at.checked_sub(back).and_then(|at| tokens.get(at));
                options.disabling.extend(name.map(|name| name.text));
            }
        }
        options
    }

    /// Whether one of `arguments` skips the test, or expects it to fail.
    pub(super) fn disable(&self, arguments: Range<usize>) -> bool {
        let tokens = self.tokens;
        tokens.outermost(arguments).any(|at| {
            // `broken ? { fails: true } : {}` is an argument too.
            let starts_value = [",", "?", ":"].iter().any(|mark| tokens.is_before(at, 1, mark));
            starts_value && (self.object_disables(at) || self.variable_disables(at))
        })
    }

    fn variable_disables(&self, at: usize) -> bool {
        let name = self.tokens.get(at).filter(|name| name.kind == TokenKind::Word);
        name.is_some_and(|name| self.disabling.contains(name.text))
            && ![".", "[", "(", "="].iter().any(|mark| self.tokens.is(at + 1, mark))
    }

    fn object_disables(&self, open: usize) -> bool {
        let tokens = self.tokens;
        if !tokens.is(open, "{") {
            return false;
        }
        let fields = tokens.inside(open);
        let ends_field = |at: usize| at >= fields.end || tokens.is(at, ",");
        let mut starts = tokens.outermost(fields.clone());
        starts.any(|at| {
            let Some(key) = tokens.get(at).filter(|_| at == open + 1 || tokens.is(at - 1, ","))
            else {
                return false;
            };
            let is_among = |keys: [&str; 2]| keys.iter().any(|name| name.as_bytes() == key.text);
            let constant =
                tokens.get(at + 2).filter(|_| tokens.is(at + 1, ":") && ends_field(at + 3));
            let is_off = constant.is_some_and(|it| it.is_any(&["false", "undefined", "null", "0"]));
            let is_on = constant.is_some_and(|it| it.is("true") || it.kind != TokenKind::Word);
            (key.is(".") && self.variable_disables(at + 3))
                || (!is_off && (is_among(EXPECTED_FAILURES) || (is_on && is_among(SKIPS))))
        })
    }
}
