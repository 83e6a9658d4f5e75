//! The descriptor of a programming language.

use super::report::ReportNaming;
use super::runner::Runners;
use super::source_file::SourceFile;
use super::stub::Stub;
use super::wrong_code::WrongCode;
use crate::finder::Found;
use crate::lexer::Syntax;
use crate::path::RepoPath;

/// All that accord knows about one programming language. [`Language::of`] gives that of a file.
pub struct Language {
    /// What people call it, such as `Python`.
    pub name: &'static str,
    /// Its kinds of file, with their comments and strings.
    pub(crate) files: &'static [FileKind],
    /// Finds a file's functions and tests, each with its body and whether it runs.
    pub(crate) find: fn(&SourceFile<'_>) -> Vec<Found>,
    /// A file that has none of these texts defines no test, and need not be parsed.
    pub(crate) test_marks: &'static [&'static str],
    /// The starts of lines that make a runner leave out the tests of all other files.
    pub focus_marks: &'static [&'static str],
    /// Whether a test's name, as it is cited, is free text and not an identifier.
    pub is_title: fn(&str) -> bool,
    /// Whether indents make blocks, so that changing one changes a test.
    pub(crate) has_indented_blocks: bool,
    /// Gives the test code of a file that holds the product's code too, and else `None`.
    pub(crate) inline_test_code: fn(&RepoPath, &[u8]) -> Option<Vec<u8>>,
    /// How its tests are run.
    pub execution: Execution,
    /// How the tests of one commit are run on the code of another.
    pub transplant: Transplant,
    /// How its code is made wrong, to see whether a test notices.
    pub wrong_code: WrongCode,
    /// What `spec stubs` writes, for each runner that needs its own. The usual one comes first.
    pub stubs: &'static [Stub],
}

/// Files of a language that share one syntax.
pub(crate) struct FileKind {
    /// Without the dot. Letter case does not matter.
    pub(crate) extensions: &'static [&'static str],
    /// The programs that a `#!` line can name, without their version.
    pub(crate) interpreters: &'static [&'static str],
    pub(crate) syntax: Syntax,
}

/// How the tests of a language are run.
pub enum Execution {
    /// accord drives cargo itself, and needs no command or report.
    Cargo,
    /// A command runs them and writes a JUnit report.
    Command {
        /// How that command is found.
        runners: Runners,
        /// How the report names them.
        naming: &'static dyn ReportNaming,
    },
}

/// An edit to a whole source file.
type Rewrite = fn(&[u8]) -> Vec<u8>;

/// How the tests of one commit are put on the code of another, to see what they make of it.
pub struct Transplant {
    /// Globs for the files that belong to the tests, besides the folders that all languages use.
    pub test_paths: &'static [&'static str],
    /// The files that list what is built, and so must know of a new test file.
    pub build_files: &'static [&'static str],
    /// Whether test files are compiled together, so that none can be swapped alone.
    pub is_built_together: bool,
    /// Whether a report can show code that does not build as tests that failed.
    pub reports_build_errors_as_failures: bool,
    /// A shell assignment without which one file that does not load would end the whole run.
    pub keep_going: Option<&'static str>,
    /// Rewrites a test file so that a missing import fails only the tests that use it.
    pub lenient_imports: Option<Rewrite>,
    /// The same, for a rewrite that can change what a test does. It is only for a second try.
    pub lenient_imports_on_retry: Option<Rewrite>,
}

impl Transplant {
    /// For test files that stand alone and are copied as they are.
    pub(crate) const PLAIN: Self = Self {
        test_paths: &[],
        build_files: &[],
        is_built_together: false,
        reports_build_errors_as_failures: false,
        keep_going: None,
        lenient_imports: None,
        lenient_imports_on_retry: None,
    };
}

impl Language {
    /// How the command that runs its tests is found; `None` if cargo runs them.
    pub fn runners(&self) -> Option<&Runners> {
        match &self.execution {
            Execution::Cargo => None,
            Execution::Command { runners, .. } => Some(runners),
        }
    }

    /// How a JUnit report names its tests; `None` if cargo runs them.
    pub fn report_naming(&self) -> Option<&'static dyn ReportNaming> {
        match self.execution {
            Execution::Cargo => None,
            Execution::Command { naming, .. } => Some(naming),
        }
    }

    /// The syntax of this language's files with `extension`.
    pub(crate) fn syntax_for(&self, extension: &str) -> Option<&'static Syntax> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
        self.files.iter().find(|kind| kind.extensions.iter().any(is_it)).map(|kind| &kind.syntax)
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
