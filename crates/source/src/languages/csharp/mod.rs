//! C#, tested with xUnit, NUnit or MSTest through `dotnet test`.

mod finder;
mod runner;
mod stub;
mod wrong_code;

pub(crate) use finder::SYNTAX;

use super::braces::{self, ClassNaming};

use crate::descriptor::{Execution, FileKind, Language, Transplant, WrongCode};

pub(super) static CSHARP: Language = Language {
    name: "C#",
    files: &[FileKind { extensions: &["cs"], interpreters: &[], syntax: SYNTAX }],
    find: finder::find,
    test_marks: &["Test", "Fact", "Theory"],
    focus_marks: &[],
    is_title: |_| false,
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command {
        runners: runner::RUNNERS,
        naming: &ClassNaming { inherits: &[" : ", " :\n", " :\r"] },
    },
    transplant: Transplant {
        test_paths: &["*.Tests", "*.Test", "*.UnitTests", "*.IntegrationTests", "*Tests.cs"],
        is_built_together: true,
        ..Transplant::PLAIN
    },
    wrong_code: WrongCode { functions: wrong_code::functions, ..braces::WRONG_CODE },
    stubs: &[stub::STUB],
};
