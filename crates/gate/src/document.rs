//! A document read from a snapshot.

use std::sync::Mutex;

use accord_formats::expectations::Expectations;
use accord_formats::prd::{Prd, PrdDigest};
use accord_formats::spec::Spec;
use accord_formats::task::{Description, TaskFile, prose_problems};
use accord_formats::{DecodeError, MAX_DOCUMENT_BYTES, Problem, RepoPath, Slug, Span, Text};

use crate::parallel::lock;
use crate::{Code, Content, Finding, Place, ReadError, Snapshot};

/// One mistake can repeat on every line; past this many the rest add nothing.
const MAX_PROBLEMS: usize = 100;
/// Parsing can take over a hundred times a document's size in memory, so larger ones take turns.
const MAX_PARALLEL_BYTES: usize = 256 * 1024;

/// A document's text, or why it has none. `None` if there is no such file.
pub fn read_text<S: Snapshot + ?Sized>(
    snapshot: &S,
    path: &RepoPath,
) -> Result<Option<Result<Text, Box<DecodeError>>>, ReadError> {
    Ok(snapshot.read(path, MAX_DOCUMENT_BYTES)?.map(|content| match content {
        Content::Bytes(bytes) => Text::decode(bytes),
        Content::TooLarge(size) => Err(DecodeError::too_large(size)),
        Content::Link => Err(DecodeError::link()),
    }))
}

/// A kind of document.
pub trait Format: Default {
    const MALFORMED: Code;
    fn parse(text: &Text, path: &RepoPath) -> Self;
    fn problems(&self) -> &[Problem];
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

/// A task's request.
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

#[derive(Debug)]
pub struct Document<T> {
    pub path: RepoPath,
    pub text: Text,
    pub parsed: T,
}

impl<T: Format> Document<T> {
    pub fn new(path: &RepoPath, text: Text) -> Self {
        static LARGE: Mutex<()> = Mutex::new(());
        let _turn = (text.as_str().len() > MAX_PARALLEL_BYTES).then(|| lock(&LARGE));
        Self { parsed: T::parse(&text, path), path: path.clone(), text }
    }

    /// A file that cannot be decoded gives an empty document with that one problem.
    pub fn read<S: Snapshot + ?Sized>(
        snapshot: &S,
        path: &RepoPath,
    ) -> Result<Option<Self>, ReadError> {
        Ok(read_text(snapshot, path)?.map(|text| match text {
            Ok(text) => Self::new(path, text),
            Err(fault) => {
                let mut parsed = T::default();
                parsed.problems_mut().push(fault.problem);
                Self { path: path.clone(), text: fault.readable, parsed }
            }
        }))
    }

    pub fn place(&self, span: &Span) -> Place {
        Place::within(&self.path, &self.text, span)
    }

    pub fn is_malformed(&self) -> bool {
        self.parsed.problems().iter().any(Problem::is_fatal)
    }

    /// The document's own problems, the gravest kept if there are too many.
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
    pub fn slug(&self) -> Slug {
        Slug::from_file_stem(self.path.stem())
    }

    /// A README or index in the specs folder is no spec, unless it has criteria.
    pub(crate) fn is_folder_guide(&self) -> bool {
        let named_so = ["readme", "index", "_index"]
            .iter()
            .any(|name| self.path.stem().eq_ignore_ascii_case(name));
        named_so && self.parsed.criteria.is_empty() && self.parsed.scenarios.is_empty()
    }
}
