//! Splits source code into comments, string literals and code, and the code into tokens.
//!
//! One lexer serves every language. A [`Syntax`] tells it which marks the language has.

mod heredoc;
mod jsx;
mod literals;
mod region;
mod scan;
mod state;
mod syntax;
mod text;
mod tokens;

pub use region::{Region, RegionKind};
pub(crate) use scan::lex;
pub(crate) use syntax::{Quirk, Quote, Syntax};
pub(crate) use text::find;
pub use text::{line_end, without_bom};
pub(crate) use tokens::{Token, TokenKind, Tokens};
