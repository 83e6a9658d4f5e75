//! Reading Markdown as a tree of blocks with spans, and writing text so that it reads back
//! unchanged.

mod code;
mod document;
mod frontmatter;
mod inline;
mod placeholder;
mod table;
mod tree;

pub use code::fenced;
pub(crate) use code::{code_span, code_span_content, without_code_spans};
pub(crate) use document::Markdown;
pub(crate) use frontmatter::Frontmatter;
pub(crate) use inline::{
    cell_text, escape_block_and_bars, github_marks, inline_text, typed_name, unescape,
};
pub use inline::{escape, escape_block, escape_cell};
pub use placeholder::PLACEHOLDER;
pub(crate) use placeholder::{is_placeholder, placeholder_problem};
pub use table::table;
pub(crate) use table::{Row, split_row};
pub(crate) use tree::{Block, Kind};
