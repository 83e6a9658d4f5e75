//! Lets a JavaScript test file load on code that lacks some of what it imports.

use super::finder::TYPESCRIPT;
use crate::lexer::Tokens;

/// JavaScript in which a missing export of the project's own takes down only the tests that use it.
pub(super) fn with_lenient_imports(source: &[u8]) -> Vec<u8> {
    let tokens = Tokens::new(source, &TYPESCRIPT);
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
        let head = tokens.byte_range(source, &(at..from));
        result.extend(source.get(done..head.start).unwrap_or_default());
        result.extend(lenient.into_bytes());
        done = head.end;
    }
    result.extend(source.get(done..).unwrap_or_default());
    result
}
