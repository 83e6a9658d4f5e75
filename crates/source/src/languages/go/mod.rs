//! Go, tested with `go test` or gotestsum.

mod finder;
mod report;
mod runner;
mod stub;
mod wrong_code;

use crate::descriptor::{Execution, FileKind, Language, Transplant};

pub(super) static GO: Language = Language {
    name: "Go",
    files: &[FileKind { extensions: &["go"], interpreters: &[], syntax: finder::SYNTAX }],
    find: finder::find,
    test_marks: &["Test", "Fuzz"],
    focus_marks: &[],
    // A subtest has a title: `TestLogin/locks the account`.
    is_title: |name| name.contains('/'),
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &["*_test.go"],
        is_built_together: true,
        reports_build_errors_as_failures: true,
        ..Transplant::PLAIN
    },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[stub::STUB],
};
