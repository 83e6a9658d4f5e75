//! Source code, read as bytes: its comments, the tests that it defines, and how they are run.
//! No I/O: whatever must be read comes in as an argument.
//!
//! All that accord knows about one programming language is in its [`Language`] descriptor. To add
//! a language, write a module in `languages/` and list it in `LANGUAGES` there.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod comments;
mod compare;
mod descriptor;
mod digest;
mod finder;
mod languages;
mod lexer;
mod limits;
mod path;
mod test_text;
mod wrong;

pub use comments::{can_have_comments, comments};
pub use compare::{TestBody, TestFile, test_body, tests_with_bodies};
pub use descriptor::{
    Checkout, Execution, Language, ProjectTestCommand, Read, Transplant, WrongCode, report, runner,
    stub,
};
pub use digest::Digest;
pub use finder::{Catalog, Definition, Scope, TestState};
pub use languages::{
    LANGUAGES, definitions, has_test_finder, is_code_without_stubs, is_run_by_cargo,
    may_define_tests, rust,
};
pub use lexer::{Region, RegionKind, line_end, without_bom};
pub use limits::MAX_SOURCE_BYTES;
pub use path::RepoPath;
pub use test_text::{test_text, tests_with_comments};
pub use wrong::{Applied, ChangedFile, TestSource, Version, VersionKind, WrongVersions};
