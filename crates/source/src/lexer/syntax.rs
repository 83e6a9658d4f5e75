//! How a language's comments and strings are described.

/// One way to write a string literal.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub(crate) open: &'static str,
    pub(crate) close: &'static str,
    pub(crate) escape: Option<u8>,
    pub(crate) multiline: bool,
    /// The marks that open code inside the string. Each ends in a bracket.
    pub(crate) code: &'static [&'static str],
}

impl Quote {
    pub(crate) const DOUBLE: Self = Self::new("\"");
    pub(crate) const SINGLE: Self = Self::new("'");
    pub(crate) const LONG_DOUBLE: Self = Self::multiline("\"");
    pub(crate) const LONG_SINGLE: Self = Self::multiline("'");
    pub(crate) const TRIPLE_DOUBLE: Self = Self::multiline("\"\"\"");
    pub(crate) const TRIPLE_SINGLE: Self = Self::multiline("'''");

    /// A string between two of `mark` on one line, with backslash escapes.
    pub(crate) const fn new(mark: &'static str) -> Self {
        Self { open: mark, close: mark, escape: Some(b'\\'), multiline: false, code: &[] }
    }

    /// As [`Quote::new`], for a string that may span lines.
    pub(crate) const fn multiline(mark: &'static str) -> Self {
        Self { multiline: true, ..Self::new(mark) }
    }

    /// A string that may span lines and has no escapes.
    pub(crate) const fn verbatim(mark: &'static str) -> Self {
        Self::multiline(mark).raw()
    }

    /// The same string without escapes.
    pub(crate) const fn raw(self) -> Self {
        Self { escape: None, ..self }
    }

    /// The same string with another closing mark.
    pub(crate) const fn until(self, close: &'static str) -> Self {
        Self { close, ..self }
    }

    /// The same string with code in it, which one of these marks opens.
    pub(crate) const fn with_code(self, code: &'static [&'static str]) -> Self {
        Self { code, ..self }
    }
}

/// Syntax that a pair of marks cannot describe.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    /// A block comment can hold another.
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
    /// `<a>text</a>` is a value.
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
    /// Both sides of an `#else` may open, or close, the same bracket.
    Preprocessor,
    /// `?>` ends the code, and `#[` starts an attribute.
    Php,
}

/// How one language writes comments and strings.
pub(crate) struct Syntax {
    pub(crate) line_comments: &'static [&'static str],
    pub(crate) block_comments: &'static [(&'static str, &'static str)],
    /// Where one mark starts with another, the longer comes first.
    pub(crate) quotes: &'static [Quote],
    pub(crate) quirks: &'static [Quirk],
}

impl Syntax {
    /// `//` and `/* */` comments, and strings in either quote.
    pub(crate) const C_LIKE: Self = Self {
        line_comments: &["//"],
        block_comments: &[("/*", "*/")],
        quotes: &[Quote::DOUBLE, Quote::SINGLE],
        quirks: &[],
    };

    /// `#` comments, and strings in either quote.
    pub(crate) const HASH: Self =
        Self { line_comments: &["#"], block_comments: &[], ..Self::C_LIKE };

    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }
}
