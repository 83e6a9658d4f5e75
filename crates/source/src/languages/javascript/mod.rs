//! JavaScript and TypeScript, tested with Vitest, Jest, Mocha, Playwright, Deno or `node --test`.

mod finder;
mod imports;
mod options;
mod report;
mod runner;
mod stub;
mod titles;
mod unseen;
mod wrong_code;

pub(crate) use finder::TYPESCRIPT;

use crate::descriptor::{Execution, FileKind, Language, Transplant};

pub(super) static JAVASCRIPT: Language = Language {
    name: "JavaScript",
    files: &[
        FileKind {
            extensions: &["js", "jsx", "mjs", "cjs", "tsx"],
            interpreters: &["node", "nodejs"],
            syntax: finder::WITH_JSX,
        },
        FileKind {
            extensions: &["ts", "mts", "cts"],
            interpreters: &["deno", "bun", "tsx", "ts-node"],
            syntax: TYPESCRIPT,
        },
    ],
    find: finder::find,
    test_marks: &["test", "it(", "it.", "specify"],
    // Under Mocha, one of these shuts out the tests of every other file.
    focus_marks: &["it.only(", "test.only(", "describe.only("],
    is_title: |_| true,
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command { runners: runner::RUNNERS, naming: &report::Naming },
    transplant: Transplant {
        test_paths: &[
            "jest.config.*",
            "jest.setup.*",
            "vitest.config.*",
            "vitest.setup.*",
            "setupTests.*",
        ],
        lenient_imports_on_retry: Some(imports::with_lenient_imports),
        ..Transplant::PLAIN
    },
    wrong_code: wrong_code::WRONG_CODE,
    stubs: &[stub::VITEST, stub::JEST],
};
