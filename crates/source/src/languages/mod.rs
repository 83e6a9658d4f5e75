//! The languages whose tests accord can find and run: one module each, and one table of them all.

mod braces;
mod build_folders;
pub(crate) mod cpp;
pub(crate) mod csharp;
mod go;
pub(crate) mod javascript;
pub(crate) mod jvm;
pub(crate) mod php;
mod python;
pub(crate) mod ruby;
pub mod rust;
mod titles;

use crate::descriptor::{Execution, Language, ProjectTestCommand, Read, ScriptKind, SourceFile};
use crate::finder::{Definition, Found};
use crate::lexer::{Syntax, Tokens};
use crate::path::RepoPath;

/// Every language, in the order in which their runners are started and their names are listed.
pub static LANGUAGES: &[&Language] = &[
    &rust::RUST,
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &go::GO,
    &jvm::JAVA,
    &jvm::KOTLIN,
    &php::PHP,
    &ruby::RUBY,
    &cpp::CPP,
    &csharp::CSHARP,
];

/// The extensions of common programming languages that have no descriptor.
const OTHER_CODE: [&str; 4] = ["scala", "c", "swift", "ex"];

impl Language {
    /// The language of a file, by its extension. An unknown extension is no language.
    pub fn of(path: &RepoPath) -> Option<&'static Self> {
        Self::with_syntax_of(path).map(|(language, _)| language)
    }

    /// The language of a file, and the syntax of its kind of file.
    pub(crate) fn with_syntax_of(path: &RepoPath) -> Option<(&'static Self, &'static Syntax)> {
        let extension = path.extension();
        LANGUAGES.iter().find_map(|language| Some((*language, language.syntax_for(extension)?)))
    }
}

impl ProjectTestCommand {
    /// Whether a file of this name can define a project's own test command, in any language.
    pub fn may_be_defined_in(path: &RepoPath) -> bool {
        let runners = LANGUAGES.iter().filter_map(|language| language.runners());
        runners.flat_map(|it| it.scripts).any(|kind| kind.files.contains(&path.file_name()))
    }

    /// The test command at the root of a project whose language is not known.
    pub fn at_root(read: Read<'_>) -> Option<Self> {
        let runners = LANGUAGES.iter().filter_map(|language| language.runners());
        let mut kinds: Vec<_> = runners.flat_map(|it| it.scripts).collect();
        // A language's own tool says more than `make`, which all of them share.
        kinds.sort_by_key(|kind| kind.command == ScriptKind::MAKE.command);
        kinds.iter().find_map(|kind| kind.find(&RepoPath::default(), read))
    }
}

/// Whether accord can find tests in a file of this name.
pub fn has_test_finder(path: &RepoPath) -> bool {
    Language::of(path).is_some()
}

/// Whether accord runs this file's tests through cargo, and not with a command that writes a
/// report.
pub fn is_run_by_cargo(path: &RepoPath) -> bool {
    Language::of(path).is_some_and(|language| matches!(language.execution, Execution::Cargo))
}

/// Whether this is program code in a language for which `spec stubs` writes nothing.
pub fn is_code_without_stubs(path: &RepoPath) -> bool {
    Language::of(path).map_or(OTHER_CODE.contains(&path.extension()), |it| it.stubs.is_empty())
}

/// A quick look at whether the file can define a test, which spares parsing most files.
pub fn may_define_tests(path: &RepoPath, source: &[u8]) -> bool {
    let marks = Language::of(path).map_or(&[][..], |language| language.test_marks);
    marks.iter().any(|mark| memchr::memmem::find(source, mark.as_bytes()).is_some())
}

/// The functions and tests that the file defines. `None` if it is in no known language.
pub fn definitions(path: &RepoPath, source: &[u8]) -> Option<Vec<Definition>> {
    let (_, found) = parse(path, source)?;
    Some(found.into_iter().map(|found| found.definition).collect())
}

/// The file's tokens, and its definitions with their bodies. `None` if it is in no known language.
pub(crate) fn parse<'a>(path: &RepoPath, source: &'a [u8]) -> Option<(Tokens<'a>, Vec<Found>)> {
    let (language, syntax) = Language::with_syntax_of(path)?;
    let tokens = Tokens::new(source, syntax);
    let found = (language.find)(&SourceFile { path, bytes: source, tokens: &tokens });
    Some((tokens, found))
}
