//! A parsed document, together with its path and text.

use std::sync::Mutex;

use accord_formats::decision::Subject;
use accord_formats::expectations::Expectations;
use accord_formats::prd::{Prd, PrdDigest};
use accord_formats::spec::Spec;
use accord_formats::task::{Description, TaskFile, prose_problems};
use accord_formats::{DecodeError, Problem, RepoPath, Slug, Span, Text};
use accord_parallel::lock;

use crate::findings::{Code, Finding, Place};

/// One mistake can repeat on every line; past this many the rest add nothing.
const MAX_PROBLEMS: usize = 100;
/// Parsing can take over a hundred times a document's size in memory, so larger ones take turns.
const MAX_PARALLEL_BYTES: usize = 256 * 1024;

/// A file's text, or why it is not text that accord can read.
pub type DecodedText = Result<Text, Box<DecodeError>>;

/// A kind of document that can be parsed.
pub trait Format: Default {
    /// The code to report for a broken document of this kind.
    const MALFORMED: Code;

    /// Reads as much of `text` as it can, and notes each problem.
    fn parse(text: &Text, path: &RepoPath) -> Self;

    /// What the parser found wrong.
    fn problems(&self) -> &[Problem];

    /// The same list, to add to.
    fn problems_mut(&mut self) -> &mut Vec<Problem>;
}

macro_rules! impl_format {
    ($type:ty, $code:ident, $parse:expr) => {
        impl Format for $type {
            const MALFORMED: Code = Code::$code;

            fn parse(text: &Text, path: &RepoPath) -> Self {
                let parse: fn(&Text, &RepoPath) -> Self = $parse;
                parse(text, path)
            }

            fn problems(&self) -> &[Problem] {
                &self.problems
            }

            fn problems_mut(&mut self) -> &mut Vec<Problem> {
                &mut self.problems
            }
        }
    };
}

/// Free text, such as a task's request. Only its frontmatter and markers are checked.
#[derive(Default)]
pub struct TaskText {
    problems: Vec<Problem>,
}

impl_format!(Spec, MalformedSpec, Spec::parse);
impl_format!(Prd, MalformedTask, Prd::parse);
impl_format!(PrdDigest, MalformedTask, |text, _| PrdDigest::parse(text));
impl_format!(Description, MalformedTask, |text, _| Description::parse(text));
impl_format!(TaskText, MalformedTask, |text, _| TaskText { problems: prose_problems(text) });
impl_format!(Expectations, MalformedExpectations, |text, path| {
    Expectations::parse(text, TaskFile::classify(path.file_name()).map_or("", |(name, _)| name))
});

/// A file, and what was parsed from it.
#[derive(Debug)]
pub struct Document<T> {
    /// The file, from the repository's root.
    pub path: RepoPath,
    /// Its content, which the spans in `parsed` point into.
    pub text: Text,
    /// What it says.
    pub parsed: T,
}

impl<T: Format> Document<T> {
    /// Parses `text` as the content of `path`.
    pub fn new(path: &RepoPath, text: Text) -> Self {
        static LARGE: Mutex<()> = Mutex::new(());
        let _guard = (text.as_str().len() > MAX_PARALLEL_BYTES).then(|| lock(&LARGE));
        Self { parsed: T::parse(&text, path), path: path.clone(), text }
    }

    /// A file that could not be decoded gives an empty document with that one problem.
    pub(super) fn from_decoded(path: &RepoPath, text: DecodedText) -> Self {
        match text {
            Ok(text) => Self::new(path, text),
            Err(error) => {
                let mut parsed = T::default();
                parsed.problems_mut().push(error.problem);
                Self { path: path.clone(), text: error.readable, parsed }
            }
        }
    }

    /// The place of `span` in this document.
    pub fn place(&self, span: &Span) -> Place {
        Place::at_span(&self.path, &self.text, span)
    }

    /// Whether it is too broken for what was parsed to be trusted.
    pub fn is_malformed(&self) -> bool {
        self.parsed.problems().iter().any(Problem::is_fatal)
    }

    /// The document's own problems. If there are too many, the gravest are kept.
    pub fn findings(&self) -> Vec<Finding> {
        let mut problems: Vec<&Problem> = self.parsed.problems().iter().collect();
        if problems.len() > MAX_PROBLEMS {
            problems.sort_by_key(|problem| problem.kind as u8);
            problems.truncate(MAX_PROBLEMS);
        }
        let finding =
            |problem| Finding::from_problem(&self.path, &self.text, problem, T::MALFORMED);
        problems.into_iter().map(finding).collect()
    }
}

impl Document<Spec> {
    /// The spec's name: its file name without the extension.
    pub fn slug(&self) -> Slug {
        Slug::from_file_stem(self.path.stem())
    }

    /// The name under which decisions on this spec are stored.
    pub fn subject(&self) -> Subject {
        Subject::Spec(self.slug())
    }

    /// Whether it is a README or index of the specs folder. One that has criteria is a spec.
    pub(crate) fn is_folder_guide(&self) -> bool {
        let has_guide_name = ["readme", "index", "_index"]
            .iter()
            .any(|name| self.path.stem().eq_ignore_ascii_case(name));
        has_guide_name && self.parsed.criteria.is_empty() && self.parsed.scenarios.is_empty()
    }
}
