//! Rust. accord drives cargo itself, which takes more than a descriptor holds; that is public here.

mod finder;
mod modules;
mod test_code;
mod unseen;
mod values;
mod wrong_code;

pub use modules::{Declaration, declarations};
pub use test_code::{is_in_test_module, with_tests_of, without_tests_at};

pub use unseen::{OWN_DOCS, has_doc_test, state_of_unseen};

use crate::descriptor::stub::{Placement, Stub};
use crate::descriptor::{Execution, FileKind, Language, Transplant};

/// The descriptor of Rust.
pub static RUST: Language = Language {
    name: "Rust",
    files: &[FileKind { extensions: &["rs"], interpreters: &[], syntax: finder::SYNTAX }],
    find: finder::find,
    test_marks: &["test", "quickcheck", "parameterized"],
    focus_marks: &[],
    is_title: |_| false,
    has_indented_blocks: false,
    inline_test_code: test_code::inline_test_code,
    execution: Execution::Cargo,
    transplant: Transplant { is_built_together: true, ..Transplant::PLAIN },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[Stub {
        name: "rust",
        template_name: "stub-rust.rs",
        template: include_str!("stub-rust.rs.jinja"),
        extensions: &["rs"],
        usual_endings: ".rs",
        manifests: &["Cargo.toml"],
        signs: &[],
        name_prefix: "",
        is_named_as_test: |path| path.parent().file_name() == "tests",
        imported_test_function: |_| None,
        placement: Placement::Cargo,
    }],
};
