//! What each language calls a comment or a string.

use crate::RepoPath;

#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) escapes: bool,
    pub(super) multiline: bool,
}

const fn quote(mark: &'static str) -> Quote {
    Quote { open: mark, close: mark, escapes: true, multiline: false }
}

const fn long_quote(mark: &'static str) -> Quote {
    Quote { multiline: true, ..quote(mark) }
}

const fn raw_quote(mark: &'static str) -> Quote {
    Quote { escapes: false, ..long_quote(mark) }
}

/// Syntax that a pair of marks cannot describe.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quirk {
    /// `'a'` against `'a`, and `r#"…"#`.
    RustLiterals,
    /// `` `a ${code} b` `` and `/regex/`.
    ScriptLiterals,
    NestedComments,
}

#[derive(Clone, Copy)]
pub(super) enum Tests {
    Rust,
    Python,
    JavaScript,
    Go,
}

pub(super) struct Language {
    pub(super) line_comments: &'static [&'static str],
    pub(super) block_comments: &'static [(&'static str, &'static str)],
    /// Longer marks first.
    pub(super) quotes: &'static [Quote],
    pub(super) quirks: &'static [Quirk],
    pub(super) tests: Option<Tests>,
}

const C_LIKE: Language = Language {
    line_comments: &["//"],
    block_comments: &[("/*", "*/")],
    quotes: &[quote("\""), quote("'")],
    quirks: &[],
    tests: None,
};

const RUST: Language = Language {
    quotes: &[long_quote("\"")],
    quirks: &[Quirk::RustLiterals, Quirk::NestedComments],
    tests: Some(Tests::Rust),
    ..C_LIKE
};

const JAVASCRIPT: Language =
    Language { quirks: &[Quirk::ScriptLiterals], tests: Some(Tests::JavaScript), ..C_LIKE };

const GO: Language = Language {
    quotes: &[quote("\""), quote("'"), raw_quote("`")],
    tests: Some(Tests::Go),
    ..C_LIKE
};

const PYTHON: Language = Language {
    line_comments: &["#"],
    block_comments: &[],
    quotes: &[long_quote("\"\"\""), long_quote("'''"), quote("\""), quote("'")],
    quirks: &[],
    tests: Some(Tests::Python),
};

impl Language {
    pub(super) fn of(path: &RepoPath) -> Option<&'static Self> {
        Some(match path.extension().to_ascii_lowercase().as_str() {
            "rs" => &RUST,
            "py" => &PYTHON,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => &JAVASCRIPT,
            "go" => &GO,
            _ => return None,
        })
    }

    pub(super) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}
