//! PHP, tested with PHPUnit.

mod finder;
mod report;
mod runner;
mod stub;
mod wrong_code;

pub(crate) use finder::SYNTAX;

use crate::descriptor::{Execution, FileKind, Language, Transplant};

pub(super) static PHP: Language = Language {
    name: "PHP",
    files: &[FileKind { extensions: &["php"], interpreters: &["php"], syntax: SYNTAX }],
    find: finder::find,
    test_marks: &["test", "Test"],
    focus_marks: &[],
    is_title: |_| false,
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &["*Test.php", "**/Tests/**/*.php", "phpunit.xml*", "phpunit.dist.xml"],
        ..Transplant::PLAIN
    },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[stub::STUB],
};
