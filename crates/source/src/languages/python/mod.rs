//! Python, tested with pytest or unittest.

mod finder;
mod imports;
mod report;
mod runner;
mod stub;
mod unseen;
mod wrong_code;

use crate::descriptor::{Execution, FileKind, Language, Transplant};

pub(super) static PYTHON: Language = Language {
    name: "Python",
    files: &[FileKind {
        extensions: &["py", "pyi", "pyw"],
        interpreters: &["python", "pypy", "uv"],
        syntax: finder::SYNTAX,
    }],
    find: finder::find,
    test_marks: &["test"],
    focus_marks: &[],
    is_title: |_| false,
    has_indented_blocks: true,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &["test_*.py", "*_test.py", "conftest.py", "pytest.ini"],
        keep_going: Some(r#"PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors""#),
        lenient_imports: Some(imports::with_lenient_imports),
        ..Transplant::PLAIN
    },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[stub::STUB],
};
