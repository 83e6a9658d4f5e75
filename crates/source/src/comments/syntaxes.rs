//! The comments and strings of the languages that have no descriptor. accord finds review markers
//! in them, but no tests.

use crate::languages::csharp;
use crate::languages::jvm::KOTLIN_SYNTAX;
use crate::lexer::Quirk::*;
use crate::lexer::{Quote, Syntax};

const DOLLAR_BRACE: &[&str] = &["${"];
const HASH_BRACE: &[&str] = &["#{"];

pub(super) const STARLARK: Syntax = Syntax {
    quotes: &[Quote::TRIPLE_DOUBLE, Quote::TRIPLE_SINGLE, Quote::DOUBLE, Quote::SINGLE],
    quirks: &[FormatStrings],
    ..Syntax::HASH
};

pub(super) const FSHARP: Syntax = Syntax { block_comments: &[("(*", "*)")], ..csharp::SYNTAX };

pub(super) const SCALA: Syntax =
    Syntax { quotes: &[Quote::TRIPLE_DOUBLE.raw(), Quote::DOUBLE], ..KOTLIN_SYNTAX };

pub(super) const GROOVY: Syntax = Syntax {
    quotes: &[
        Quote::TRIPLE_DOUBLE,
        Quote::TRIPLE_SINGLE,
        Quote::DOUBLE.with_code(DOLLAR_BRACE),
        Quote::SINGLE,
    ],
    quirks: &[Regexes],
    ..Syntax::C_LIKE
};

pub(super) const SWIFT: Syntax = Syntax {
    quotes: &[Quote::TRIPLE_DOUBLE.with_code(&["\\("]), Quote::DOUBLE.with_code(&["\\("])],
    quirks: &[SwiftRawStrings, NestedComments],
    ..Syntax::C_LIKE
};

pub(super) const DART: Syntax = Syntax {
    quotes: &[
        Quote::TRIPLE_DOUBLE.with_code(DOLLAR_BRACE),
        Quote::TRIPLE_SINGLE.with_code(DOLLAR_BRACE),
        Quote::DOUBLE.with_code(DOLLAR_BRACE),
        Quote::SINGLE.with_code(DOLLAR_BRACE),
    ],
    quirks: &[PrefixedRawStrings, NestedComments],
    ..Syntax::C_LIKE
};

pub(super) const ZIG: Syntax = Syntax {
    block_comments: &[],
    quotes: &[Quote::DOUBLE, Quote::SINGLE, Quote::verbatim("\\\\").until("\n")],
    ..Syntax::C_LIKE
};

pub(super) const CSS: Syntax = Syntax { line_comments: &[], quirks: &[BareUrls], ..Syntax::C_LIKE };

pub(super) const SCSS: Syntax = Syntax { line_comments: &["//"], ..CSS };

pub(super) const HCL: Syntax = Syntax {
    line_comments: &["#", "//"],
    quotes: &[Quote::DOUBLE.with_code(DOLLAR_BRACE)],
    quirks: &[Heredocs],
    ..Syntax::C_LIKE
};

pub(super) const NIX: Syntax = Syntax {
    line_comments: &["#"],
    quotes: &[Quote::LONG_DOUBLE.with_code(DOLLAR_BRACE), Quote::verbatim("''")],
    ..Syntax::C_LIKE
};

pub(super) const SHELL: Syntax = Syntax {
    quotes: &[
        Quote::multiline("$'").until("'"),
        Quote::LONG_DOUBLE.with_code(&["$("]),
        Quote::verbatim("'"),
        Quote::new("${").until("}"),
    ],
    quirks: &[CommentsStartWords, CodeEscapes, SpacedHeredocs],
    ..Syntax::HASH
};

pub(super) const FISH: Syntax =
    Syntax { quotes: &[Quote::LONG_DOUBLE, Quote::LONG_SINGLE], ..SHELL };

pub(super) const DOCKERFILE: Syntax =
    Syntax { quirks: &[CommentsStartWords, CodeEscapes, Heredocs], ..Syntax::HASH };

pub(super) const MAKE: Syntax =
    Syntax { quirks: &[CommentsStartWords, CodeEscapes], ..Syntax::HASH };

pub(super) const CMAKE: Syntax =
    Syntax { quotes: &[Quote::LONG_DOUBLE], quirks: &[LongBrackets, CodeEscapes], ..Syntax::HASH };

pub(super) const POWERSHELL: Syntax = Syntax {
    block_comments: &[("<#", "#>")],
    quotes: &[
        Quote::verbatim("@\"").until("\n\"@"),
        Quote::verbatim("@'").until("\n'@"),
        Quote { escape: Some(b'`'), ..Quote::LONG_DOUBLE.with_code(&["$("]) },
        Quote::verbatim("'"),
    ],
    quirks: &[CommentsStartWords],
    ..Syntax::HASH
};

pub(super) const PERL: Syntax = Syntax {
    quotes: &[Quote::LONG_DOUBLE, Quote::LONG_SINGLE, Quote::new("`")],
    quirks: &[Regexes, Heredocs, QuoteOperators, DollarNames, Pod],
    ..Syntax::HASH
};

pub(super) const ELIXIR: Syntax = Syntax {
    quotes: &[
        Quote::TRIPLE_DOUBLE,
        Quote::TRIPLE_SINGLE,
        Quote::LONG_DOUBLE.with_code(HASH_BRACE),
        Quote::SINGLE,
    ],
    quirks: &[Sigils, QuestionCharacters],
    ..Syntax::HASH
};

pub(super) const R: Syntax = Syntax {
    quotes: &[Quote::LONG_DOUBLE, Quote::LONG_SINGLE, Quote::new("`")],
    quirks: &[CppRawStrings],
    ..Syntax::HASH
};

pub(super) const JULIA: Syntax = Syntax {
    block_comments: &[("#=", "=#")],
    quotes: &[Quote::TRIPLE_DOUBLE, Quote::LONG_DOUBLE, Quote::multiline("`")],
    quirks: &[Characters, NestedComments],
    ..Syntax::HASH
};

pub(super) const NIM: Syntax = Syntax {
    block_comments: &[("#[", "]#")],
    quotes: &[Quote::TRIPLE_DOUBLE.raw(), Quote::DOUBLE],
    quirks: &[Characters, NestedComments, PrefixedRawStrings],
    ..Syntax::HASH
};

pub(super) const GRAPHQL: Syntax =
    Syntax { quotes: &[Quote::TRIPLE_DOUBLE, Quote::DOUBLE], ..Syntax::HASH };

pub(super) const TOML: Syntax = Syntax {
    quotes: &[Quote::TRIPLE_DOUBLE, Quote::TRIPLE_SINGLE.raw(), Quote::DOUBLE, Quote::SINGLE.raw()],
    ..Syntax::HASH
};

pub(super) const YAML: Syntax = Syntax {
    quotes: &[Quote::LONG_DOUBLE, Quote::verbatim("'")],
    quirks: &[Yaml, CommentsStartWords],
    ..Syntax::HASH
};

pub(super) const INI: Syntax =
    Syntax { line_comments: &["#", ";"], quirks: &[CommentsStartWords], ..Syntax::HASH };

/// Lists and prose, in which a `#` later on a line is data.
pub(super) const LINES: Syntax =
    Syntax { quotes: &[], quirks: &[CommentsStartLines], ..Syntax::HASH };

pub(super) const GHERKIN: Syntax =
    Syntax { quotes: &[Quote::verbatim("\"\"\""), Quote::verbatim("```")], ..LINES };

pub(super) const SQL: Syntax = Syntax {
    line_comments: &["--"],
    quotes: &[Quote::verbatim("'"), Quote::DOUBLE.raw(), Quote::new("`").raw()],
    quirks: &[DollarQuotes],
    ..Syntax::C_LIKE
};

pub(super) const LUA: Syntax =
    Syntax { line_comments: &["--"], quirks: &[LongBrackets], ..Syntax::HASH };

pub(super) const HASKELL: Syntax = Syntax {
    line_comments: &["--"],
    block_comments: &[("{-", "-}")],
    quotes: &[Quote::TRIPLE_DOUBLE, Quote::DOUBLE],
    quirks: &[Characters, NestedComments, DashOperators],
};

pub(super) const OCAML: Syntax = Syntax {
    line_comments: &[],
    block_comments: &[("(*", "*)")],
    quotes: &[Quote::LONG_DOUBLE],
    quirks: &[Characters, NestedComments, BraceQuotes],
};

pub(super) const ERLANG: Syntax = Syntax {
    line_comments: &["%"],
    quotes: &[Quote::TRIPLE_DOUBLE.raw(), Quote::LONG_DOUBLE, Quote::SINGLE],
    quirks: &[DollarNames, CodeEscapes],
    ..Syntax::HASH
};

pub(super) const TEX: Syntax = Syntax {
    line_comments: &["%"],
    quotes: &[
        Quote::verbatim("\\begin{verbatim}").until("\\end{verbatim}"),
        Quote::verbatim("\\begin{lstlisting}").until("\\end{lstlisting}"),
        Quote::verbatim("\\begin{minted}").until("\\end{minted}"),
    ],
    quirks: &[CodeEscapes],
    ..Syntax::HASH
};

/// `.m` is Objective-C or MATLAB, and neither is misread by the other's comments.
pub(super) const OBJECTIVE_C_OR_MATLAB: Syntax =
    Syntax { line_comments: &["//", "%"], quirks: &[Transposes], ..Syntax::C_LIKE };

pub(super) const LISP: Syntax = Syntax {
    line_comments: &[";"],
    block_comments: &[("#|", "|#")],
    quotes: &[Quote::LONG_DOUBLE],
    quirks: &[CodeEscapes, NestedComments],
};

pub(super) const VISUAL_BASIC: Syntax =
    Syntax { line_comments: &["'"], quotes: &[Quote::DOUBLE.raw()], ..Syntax::HASH };

pub(super) const FORTRAN: Syntax = Syntax {
    line_comments: &["!"],
    quotes: &[Quote::DOUBLE.raw(), Quote::SINGLE.raw()],
    ..Syntax::HASH
};
