//! How a language's comments and strings are described.

#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) escape: Option<u8>,
    pub(super) multiline: bool,
    /// The marks that open code inside the string. Each ends in a bracket.
    pub(super) code: &'static [&'static str],
}

pub(super) const fn quote(mark: &'static str) -> Quote {
    Quote { open: mark, close: mark, escape: Some(b'\\'), multiline: false, code: &[] }
}

pub(super) const fn long_quote(mark: &'static str) -> Quote {
    Quote { multiline: true, ..quote(mark) }
}

pub(super) const fn raw_quote(mark: &'static str) -> Quote {
    long_quote(mark).raw()
}

impl Quote {
    pub(super) const fn raw(self) -> Self {
        Self { escape: None, ..self }
    }

    pub(super) const fn until(self, close: &'static str) -> Self {
        Self { close, ..self }
    }

    pub(super) const fn with_code(self, code: &'static [&'static str]) -> Self {
        Self { code, ..self }
    }
}

/// Syntax that a pair of marks cannot describe.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quirk {
    NestedComments,
    /// `a#b` is one word.
    CommentsStartWords,
    /// A line comment has no code before it.
    CommentsStartLines,
    /// A backslash in code takes the next byte with it: `\"`, `\#`.
    CodeEscapes,
    /// `'x'`, where a lone `'` is something else.
    Characters,
    /// `?x`, `?\x`
    QuestionCharacters,
    /// `$#`, `$"` and `$'` are not what they seem.
    DollarNames,
    /// `'` after a value transposes it.
    Transposes,
    /// `-->` and `|--` are operators.
    DashOperators,
    /// `/regex/`
    Regexes,
    Jsx,
    /// `r#"…"#`
    RustRawStrings,
    /// `R"tag(…)tag"`
    CppRawStrings,
    /// `#"…"#`
    SwiftRawStrings,
    /// `r"…"` has no escapes.
    PrefixedRawStrings,
    /// `f"{a["b"]}"`
    FormatStrings,
    /// `[==[…]==]`, which is a comment after a comment mark.
    LongBrackets,
    /// `$tag$…$tag$`
    DollarQuotes,
    /// `{tag|…|tag}`
    BraceQuotes,
    /// `%w(…)`
    PercentQuotes,
    /// `qq{…}`, `s/…/…/`
    QuoteOperators,
    /// `~r/…/`
    Sigils,
    /// `url(http://…)`
    BareUrls,
    /// `<<END`
    Heredocs,
    /// `<< END` as well.
    SpacedHeredocs,
    /// `=pod` to `=cut`, and what follows `__END__`.
    Pod,
    /// Block scalars, and quotes that count only where a value starts.
    Yaml,
    /// `?>` ends the code, and `#[` starts an attribute.
    Php,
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

impl Language {
    pub(super) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}
