//! How a language's runners name a test and its file in a JUnit report, which has no standard.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::checkout::Read;
use crate::finder::{Definition, TestState, without_arguments};
use crate::path::RepoPath;

/// How a case of a report ended. The worse is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It ran and passed.
    #[default]
    Passed,
    /// It failed, and passed when the runner tried it again.
    Retried,
    /// It did not run.
    Skipped,
    /// It failed, or ended with an error.
    Failed,
}

/// One `<testcase>` of a report.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The names of the suites around it, outermost first.
    pub suites: &'a [String],
    /// Its `classname` attribute.
    pub class: &'a str,
    /// Its `name` attribute.
    pub name: &'a str,
    /// Its `file` attribute, or that of a suite around it.
    pub file: Option<&'a str>,
    /// How it ended.
    pub status: Status,
    /// Why it did not pass.
    pub detail: &'a str,
    /// Whether `node --test` wrote the report.
    pub is_from_node: bool,
    /// Whether it is a test with subtests. Node writes those as suites, with no file and no result,
    /// so this case has the file of its first subtest and the result of its worst.
    pub is_parent: bool,
}

/// The test functions that may start a suite, each with the names that it mentions, in lower case.
pub type SuiteStarts = HashMap<String, HashSet<String>>;

/// A test in a source file, to which cases are matched.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    /// Its file.
    pub path: &'a RepoPath,
    /// Its name and scopes.
    pub definition: &'a Definition,
    /// The functions of its package that start suites, if it is a suite's method or a subtest of
    /// one.
    pub suite_starts: Option<&'a SuiteStarts>,
}

impl<'a> Test<'a> {
    /// The scopes and the name that a report shows. The type of a suite is not among them.
    pub fn titles(&self) -> Vec<&'a str> {
        self.definition.titles().split_off(usize::from(self.suite_starts.is_some()))
    }
}

/// How well a case's name fits a test. The better is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Only the name fits, inside suites whose titles the source does not spell out.
    Loose,
    /// A suite's method fits, under a function that is not known to start this suite.
    Method,
    /// It fits with values for the placeholders of a title of this length.
    Filled(usize),
    /// The name and all its scopes fit.
    Exact,
}

/// What a case says about where it is from.
pub enum Location<'a> {
    /// The path of a file, which may be absolute or lack its leading folders.
    File(&'a str),
    /// A module or package, as [`ReportNaming::module_name`] spells it.
    Module(&'a str),
    /// Nothing: it may be from any file of the language.
    Unknown,
}

/// For a language whose reports name a folder of files, and not the file.
pub struct Packages {
    /// The path by which reports know the package in a folder.
    pub path: fn(&RepoPath, Read<'_>) -> String,
    /// The functions of one file that start suites.
    pub suite_starts: fn(&[u8]) -> SuiteStarts,
}

/// A citation that fits no test which the finder sees in its file.
pub struct Unseen<'a> {
    /// The cited file.
    pub path: &'a RepoPath,
    /// Its content.
    pub source: &'a [u8],
    /// What the finder sees in it.
    pub defined: &'a [Definition],
    /// The cited scopes, outermost first.
    pub scope: &'a [String],
    /// The cited test's own name.
    pub name: &'a str,
    /// Reads other files, such as the runner's settings.
    pub read: Read<'a>,
}

impl Unseen<'_> {
    /// Whether the file has one of these texts.
    pub(crate) fn has_any(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| memchr::memmem::find(self.source, mark.as_bytes()).is_some())
    }

    /// The state of the cited test, if any of those that `may_be_its_source` is skipped or hollow.
    pub(crate) fn state_by(&self, may_be_its_source: impl Fn(&Definition) -> bool) -> TestState {
        let worst = self.tests().find(|it| it.state != TestState::Runs && may_be_its_source(it));
        worst.map_or(TestState::Runs, |test| test.state)
    }

    /// Whether the citation starts with the scopes and the name of `test`.
    pub(crate) fn is_within(&self, test: &Definition) -> bool {
        let own = Vec::from_iter(self.scope.iter().map(String::as_str).chain([self.name]));
        own.starts_with(&test.titles())
    }

    /// The tests that the finder sees.
    pub(crate) fn tests(&self) -> impl Iterator<Item = &Definition> {
        self.defined.iter().filter(|it| it.state != TestState::NotATest)
    }
}

/// `text` cut at each of `separators`.
pub(crate) fn split_at_all(text: &str, separators: &[&str]) -> Vec<String> {
    separators.iter().fold(vec![text.to_owned()], |parts, separator| {
        parts.iter().flat_map(|part| part.split(separator)).map(str::to_owned).collect()
    })
}

/// How the runners of one language name tests in a report.
pub trait ReportNaming: Sync {
    /// How well `case` fits `test`, given that it is from the test's file. `None` if it does not.
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit>;

    /// Gives `visit` each place that `case` can be read to name.
    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>));

    /// Whether `case` stands for the whole of this file or its package, as one that did not load
    /// does.
    fn is_whole_file(&self, case: &Case<'_>, file: &RepoPath) -> bool;

    /// Whether the cases of `file` could be taken for those of a file with one of `cited_names`.
    fn is_lookalike(&self, file: &RepoPath, cited_names: &HashSet<&str>) -> bool;

    /// The scopes and the name in `cited`, which is a runner's own name for a test.
    fn titles_in(&self, cited: &str) -> Vec<String> {
        split_at_all(without_arguments(cited), &["::", "."])
    }

    /// The state of a test that a runner may have although the finder does not see it, because it
    /// is inherited, generated or computed. `None` if nothing in the file suggests such a test, so
    /// that the citation is a mistake.
    fn state_of_unseen(&self, _unseen: &Unseen<'_>) -> Option<TestState> {
        None
    }

    /// How reports spell the module at `path`, which may lack its leading folders.
    fn module_name(&self, _path: &str) -> Option<String> {
        None
    }

    /// How packages are named, if reports name them in place of files.
    fn packages(&self) -> Option<Packages> {
        None
    }

    /// Whether [`ReportNaming::locations`] can give [`Location::Unknown`].
    fn may_omit_file(&self) -> bool {
        false
    }

    /// Whether [`ReportNaming::fit`] can give [`Fit::Loose`].
    fn has_loose_fits(&self) -> bool {
        false
    }

    /// `title` with only the words that every run of its test has.
    fn fixed_text<'a>(&self, title: &'a str) -> Cow<'a, str> {
        title.into()
    }

    /// The names of the cases that stand for the set-up and tear-down hooks around `test`.
    fn hook_names(&self, _test: Test<'_>) -> Vec<String> {
        Vec::new()
    }

    /// What those names are compared with.
    fn hook_name<'a>(&self, case: &Case<'a>) -> Cow<'a, str> {
        case.name.into()
    }

    /// Whether `case` can be one of those.
    fn may_be_hook(&self, _case: &Case<'_>) -> bool {
        false
    }

    /// What stands between a test's name and its subtest's, if a subtest's failure is its parent's
    /// too.
    fn subtest_separator(&self) -> Option<char> {
        None
    }
}

/// `path`, and what is left of it as each leading folder is dropped.
pub fn path_suffixes(path: &str) -> impl Iterator<Item = &str> {
    let suffixes = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    [path].into_iter().chain(suffixes).filter(|suffix| !suffix.is_empty())
}

/// Whether `c` can be part of a word of a title.
pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
