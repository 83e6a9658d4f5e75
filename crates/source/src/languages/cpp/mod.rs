//! C++, tested with GoogleTest or Catch2 through CMake.

mod finder;
mod report;
mod runner;
mod stub;
mod wrong_code;

pub(crate) use finder::SYNTAX;

use super::braces;

use crate::descriptor::{Execution, FileKind, Language, Transplant, WrongCode};

pub(super) static CPP: Language = Language {
    name: "C++",
    files: &[FileKind { extensions: finder::EXTENSIONS, interpreters: &[], syntax: SYNTAX }],
    find: finder::find,
    test_marks: &["TEST", "SCENARIO"],
    focus_marks: &[],
    // Catch2's tests have titles, and GoogleTest's have names.
    is_title: |name| name.contains(' '),
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &[
            "*{_test,_tests,_unittest,-test,Test,Tests}.{cc,cpp,cxx,h,hpp}",
            "test_*.{cc,cpp,cxx}",
        ],
        build_files: &[runner::MANIFEST],
        is_built_together: true,
        ..Transplant::PLAIN
    },
    wrong_code: WrongCode { functions: wrong_code::functions, ..braces::WRONG_CODE },
    stubs: &[stub::GOOGLE_TEST, stub::CATCH2],
};
