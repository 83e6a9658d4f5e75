//! Java and Kotlin, tested with JUnit 4 or 5 through Maven or Gradle.

mod finder;
mod java;
mod kotlin;
mod runner;
mod stub;

use super::braces::{self, ClassNaming};

use crate::descriptor::{Execution, FileKind, Language, Transplant, WrongCode};

pub(super) static JAVA: Language = Language {
    name: "Java",
    files: &[FileKind { extensions: &["java"], interpreters: &[], syntax: java::SYNTAX }],
    find: |file| finder::find(file, &java::DIALECT, &java::HOLLOW),
    wrong_code: WrongCode { functions: java::functions, ..braces::WRONG_CODE },
    stubs: &[stub::JAVA],
    ..JVM
};

pub(super) static KOTLIN: Language = Language {
    name: "Kotlin",
    files: &[FileKind { extensions: &["kt"], interpreters: &[], syntax: KOTLIN_SYNTAX }],
    find: |file| finder::find(file, &kotlin::DIALECT, &kotlin::HOLLOW),
    // A name in backticks can have spaces.
    is_title: |name| name.contains(' '),
    execution: Execution::Command {
        runners: runner::KOTLIN_RUNNERS,
        naming: &ClassNaming { inherits: &[" : ", " :\n", " :\r"] },
    },
    wrong_code: WrongCode { functions: kotlin::functions, ..braces::WRONG_CODE },
    stubs: &[stub::KOTLIN],
    ..JVM
};

pub(crate) use kotlin::SYNTAX as KOTLIN_SYNTAX;

/// What the two have in common.
const JVM: Language = Language {
    name: "",
    files: &[],
    find: |_| Vec::new(),
    test_marks: &["Test", "@Theory", "@Property"],
    focus_marks: &[],
    is_title: |_| false,
    has_indented_blocks: false,
    inline_test_code: |_, _| None,
    execution: Execution::Command {
        runners: runner::JAVA_RUNNERS,
        naming: &ClassNaming { inherits: &["extends ", "implements "] },
    },
    transplant: Transplant {
        test_paths: &["**/src/*Test", "**/src/testFixtures", "*Test.java", "*Test.kt"],
        is_built_together: true,
        ..Transplant::PLAIN
    },
    wrong_code: braces::WRONG_CODE,
    stubs: &[],
};
