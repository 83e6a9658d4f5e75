//! What every parser builds on: a file's text, problems found in it, and small helpers for strings,
//! keywords, dates and YAML.

mod date;
mod document;
mod keyword;
mod normalize;
mod problem;
mod yaml;

pub use date::leading_date;
pub use document::{DecodeError, MAX_DOCUMENT_BYTES, Splice, Text};
pub(crate) use document::{MAX_DEPTH, trimmed_lines};
pub(crate) use keyword::{is_among, keywords, spells};
pub(crate) use normalize::{
    as_one_line, label_key, non_blank, one_line_replacing, replaced, split_at_mark,
    with_plain_margins,
};
pub use normalize::{count, one_line, revealed, shortened, unformatted, wording};
pub use problem::{InvalidValue, Problem, ProblemKind, Span};
pub use yaml::{YamlError, parse_yaml, yaml_string};
