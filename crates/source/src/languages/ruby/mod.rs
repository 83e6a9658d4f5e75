//! Ruby, tested with RSpec or minitest.

mod blocks;
mod finder;
mod report;
mod runner;
mod stub;
mod wrong_code;

pub(crate) use finder::SYNTAX;

use crate::descriptor::{Execution, FileKind, Language, Transplant};

pub(super) static RUBY: Language = Language {
    name: "Ruby",
    files: &[FileKind { extensions: &["rb"], interpreters: &["ruby"], syntax: SYNTAX }],
    find: finder::find,
    test_marks: &["test", "describe", "shared_"],
    focus_marks: &["fit ", "fdescribe ", "fcontext ", "RSpec.fdescribe "],
    is_title: |name| name.contains(' '),
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &["*_spec.rb", "*_test.rb", "**/spec/**/*.rb", ".rspec"],
        ..Transplant::PLAIN
    },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[stub::RSPEC, stub::MINITEST],
};
