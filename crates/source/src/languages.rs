//! What each language calls a comment or a string.

use super::language::Quirk::*;
use super::language::{Language, Quote, Tests, long_quote, quote, raw_quote};

const DOUBLE: Quote = quote("\"");
const SINGLE: Quote = quote("'");
const LONG_DOUBLE: Quote = long_quote("\"");
const LONG_SINGLE: Quote = long_quote("'");
const TRIPLE_DOUBLE: Quote = long_quote("\"\"\"");
const TRIPLE_SINGLE: Quote = long_quote("'''");
const DOLLAR_BRACE: &[&str] = &["${"];
const HASH_BRACE: &[&str] = &["#{"];

pub(super) const C_LIKE: Language = Language {
    line_comments: &["//"],
    block_comments: &[("/*", "*/")],
    quotes: &[DOUBLE, SINGLE],
    quirks: &[],
    tests: None,
};

const HASH: Language = Language { line_comments: &["#"], block_comments: &[], ..C_LIKE };

pub(super) const RUST: Language = Language {
    quotes: &[LONG_DOUBLE],
    quirks: &[RustRawStrings, Characters, NestedComments],
    tests: Some(Tests::Rust),
    ..C_LIKE
};

pub(super) const TYPESCRIPT: Language = Language {
    quotes: &[DOUBLE, SINGLE, long_quote("`").with_code(DOLLAR_BRACE)],
    quirks: &[Regexes],
    tests: Some(Tests::JavaScript),
    ..C_LIKE
};

pub(super) const JAVASCRIPT: Language = Language { quirks: &[Regexes, Jsx], ..TYPESCRIPT };

pub(super) const GO: Language =
    Language { quotes: &[DOUBLE, SINGLE, raw_quote("`")], tests: Some(Tests::Go), ..C_LIKE };

pub(super) const PYTHON: Language = Language {
    quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE, DOUBLE, SINGLE],
    quirks: &[FormatStrings],
    tests: Some(Tests::Python),
    ..HASH
};

pub(super) const STARLARK: Language = Language { tests: None, ..PYTHON };

pub(super) const C: Language =
    Language { quotes: &[DOUBLE], quirks: &[Characters, CppRawStrings], ..C_LIKE };

pub(super) const JAVA: Language = Language { quotes: &[TRIPLE_DOUBLE, DOUBLE, SINGLE], ..C_LIKE };

pub(super) const CSHARP: Language = Language {
    quotes: &[
        raw_quote("\"\"\"\""),
        raw_quote("$\"\"\"").until("\"\"\""),
        raw_quote("\"\"\""),
        raw_quote("@$\"").until("\""),
        raw_quote("$@\"").until("\""),
        raw_quote("@\"").until("\""),
        quote("$\"").until("\"").with_code(&["{"]),
        DOUBLE,
    ],
    quirks: &[Characters],
    ..C_LIKE
};

pub(super) const FSHARP: Language = Language { block_comments: &[("(*", "*)")], ..CSHARP };

pub(super) const KOTLIN: Language = Language {
    quotes: &[TRIPLE_DOUBLE.raw(), DOUBLE.with_code(DOLLAR_BRACE)],
    quirks: &[Characters, NestedComments],
    ..C_LIKE
};

pub(super) const SCALA: Language = Language { quotes: &[TRIPLE_DOUBLE.raw(), DOUBLE], ..KOTLIN };

pub(super) const GROOVY: Language = Language {
    quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE, DOUBLE.with_code(DOLLAR_BRACE), SINGLE],
    quirks: &[Regexes],
    ..C_LIKE
};

pub(super) const SWIFT: Language = Language {
    quotes: &[TRIPLE_DOUBLE.with_code(&["\\("]), DOUBLE.with_code(&["\\("])],
    quirks: &[SwiftRawStrings, NestedComments],
    ..C_LIKE
};

pub(super) const DART: Language = Language {
    quotes: &[
        TRIPLE_DOUBLE.with_code(DOLLAR_BRACE),
        TRIPLE_SINGLE.with_code(DOLLAR_BRACE),
        DOUBLE.with_code(DOLLAR_BRACE),
        SINGLE.with_code(DOLLAR_BRACE),
    ],
    quirks: &[PrefixedRawStrings, NestedComments],
    ..C_LIKE
};

pub(super) const ZIG: Language = Language {
    block_comments: &[],
    quotes: &[DOUBLE, SINGLE, raw_quote("\\\\").until("\n")],
    ..C_LIKE
};

pub(super) const PHP: Language = Language {
    line_comments: &["//", "#"],
    quotes: &[LONG_DOUBLE.with_code(&["{"]), LONG_SINGLE, long_quote("`")],
    quirks: &[Php, SpacedHeredocs],
    ..C_LIKE
};

pub(super) const CSS: Language = Language { line_comments: &[], quirks: &[BareUrls], ..C_LIKE };

pub(super) const SCSS: Language = Language { line_comments: &["//"], ..CSS };

pub(super) const HCL: Language = Language {
    line_comments: &["#", "//"],
    quotes: &[DOUBLE.with_code(DOLLAR_BRACE)],
    quirks: &[Heredocs],
    ..C_LIKE
};

pub(super) const NIX: Language = Language {
    line_comments: &["#"],
    quotes: &[LONG_DOUBLE.with_code(DOLLAR_BRACE), raw_quote("''")],
    ..C_LIKE
};

pub(super) const SHELL: Language = Language {
    quotes: &[
        long_quote("$'").until("'"),
        LONG_DOUBLE.with_code(&["$("]),
        raw_quote("'"),
        quote("${").until("}"),
    ],
    quirks: &[CommentsStartWords, CodeEscapes, SpacedHeredocs],
    ..HASH
};

pub(super) const FISH: Language = Language { quotes: &[LONG_DOUBLE, LONG_SINGLE], ..SHELL };

pub(super) const DOCKERFILE: Language =
    Language { quirks: &[CommentsStartWords, CodeEscapes, Heredocs], ..HASH };

pub(super) const MAKE: Language = Language { quirks: &[CommentsStartWords, CodeEscapes], ..HASH };

pub(super) const CMAKE: Language =
    Language { quotes: &[LONG_DOUBLE], quirks: &[LongBrackets, CodeEscapes], ..HASH };

pub(super) const POWERSHELL: Language = Language {
    block_comments: &[("<#", "#>")],
    quotes: &[
        raw_quote("@\"").until("\n\"@"),
        raw_quote("@'").until("\n'@"),
        Quote { escape: Some(b'`'), ..LONG_DOUBLE.with_code(&["$("]) },
        raw_quote("'"),
    ],
    quirks: &[CommentsStartWords],
    ..HASH
};

pub(super) const RUBY: Language = Language {
    block_comments: &[("=begin", "=end")],
    quotes: &[LONG_DOUBLE.with_code(HASH_BRACE), LONG_SINGLE, quote("`")],
    quirks: &[Regexes, Heredocs, PercentQuotes, DollarNames, QuestionCharacters, Pod],
    ..HASH
};

pub(super) const PERL: Language = Language {
    quotes: &[LONG_DOUBLE, LONG_SINGLE, quote("`")],
    quirks: &[Regexes, Heredocs, QuoteOperators, DollarNames, Pod],
    ..HASH
};

pub(super) const ELIXIR: Language = Language {
    quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE, LONG_DOUBLE.with_code(HASH_BRACE), SINGLE],
    quirks: &[Sigils, QuestionCharacters],
    ..HASH
};

pub(super) const R: Language =
    Language { quotes: &[LONG_DOUBLE, LONG_SINGLE, quote("`")], quirks: &[CppRawStrings], ..HASH };

pub(super) const JULIA: Language = Language {
    block_comments: &[("#=", "=#")],
    quotes: &[TRIPLE_DOUBLE, LONG_DOUBLE, long_quote("`")],
    quirks: &[Characters, NestedComments],
    ..HASH
};

pub(super) const NIM: Language = Language {
    block_comments: &[("#[", "]#")],
    quotes: &[TRIPLE_DOUBLE.raw(), DOUBLE],
    quirks: &[Characters, NestedComments, PrefixedRawStrings],
    ..HASH
};

pub(super) const GRAPHQL: Language = Language { quotes: &[TRIPLE_DOUBLE, DOUBLE], ..HASH };

pub(super) const TOML: Language =
    Language { quotes: &[TRIPLE_DOUBLE, TRIPLE_SINGLE.raw(), DOUBLE, SINGLE.raw()], ..HASH };

pub(super) const YAML: Language = Language {
    quotes: &[LONG_DOUBLE, raw_quote("'")],
    quirks: &[Yaml, CommentsStartWords],
    ..HASH
};

pub(super) const INI: Language =
    Language { line_comments: &["#", ";"], quirks: &[CommentsStartWords], ..HASH };

/// Lists and prose, in which a `#` later on a line is data.
pub(super) const LINES: Language = Language { quotes: &[], quirks: &[CommentsStartLines], ..HASH };

pub(super) const GHERKIN: Language =
    Language { quotes: &[raw_quote("\"\"\""), raw_quote("```")], ..LINES };

pub(super) const SQL: Language = Language {
    line_comments: &["--"],
    quotes: &[raw_quote("'"), DOUBLE.raw(), quote("`").raw()],
    quirks: &[DollarQuotes],
    ..C_LIKE
};

pub(super) const LUA: Language =
    Language { line_comments: &["--"], quirks: &[LongBrackets], ..HASH };

pub(super) const HASKELL: Language = Language {
    line_comments: &["--"],
    block_comments: &[("{-", "-}")],
    quotes: &[TRIPLE_DOUBLE, DOUBLE],
    quirks: &[Characters, NestedComments, DashOperators],
    tests: None,
};

pub(super) const OCAML: Language = Language {
    line_comments: &[],
    block_comments: &[("(*", "*)")],
    quotes: &[LONG_DOUBLE],
    quirks: &[Characters, NestedComments, BraceQuotes],
    tests: None,
};

pub(super) const ERLANG: Language = Language {
    line_comments: &["%"],
    quotes: &[TRIPLE_DOUBLE.raw(), LONG_DOUBLE, SINGLE],
    quirks: &[DollarNames, CodeEscapes],
    ..HASH
};

pub(super) const TEX: Language = Language {
    line_comments: &["%"],
    quotes: &[
        raw_quote("\\begin{verbatim}").until("\\end{verbatim}"),
        raw_quote("\\begin{lstlisting}").until("\\end{lstlisting}"),
        raw_quote("\\begin{minted}").until("\\end{minted}"),
    ],
    quirks: &[CodeEscapes],
    ..HASH
};

/// `.m` is Objective-C or MATLAB, and neither is misread by the other's comments.
pub(super) const OBJECTIVE_C_OR_MATLAB: Language =
    Language { line_comments: &["//", "%"], quirks: &[Transposes], ..C_LIKE };

pub(super) const LISP: Language = Language {
    line_comments: &[";"],
    block_comments: &[("#|", "|#")],
    quotes: &[LONG_DOUBLE],
    quirks: &[CodeEscapes, NestedComments],
    tests: None,
};

pub(super) const VISUAL_BASIC: Language =
    Language { line_comments: &["'"], quotes: &[DOUBLE.raw()], ..HASH };

pub(super) const FORTRAN: Language =
    Language { line_comments: &["!"], quotes: &[DOUBLE.raw(), SINGLE.raw()], ..HASH };
