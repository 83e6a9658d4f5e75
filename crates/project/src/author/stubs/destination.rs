//! The file that takes the stubs.

use accord_formats::{RepoPath, Splice, Text};

use accord_source::stub::Frame;

use crate::Warning;

/// A test file, and what else it takes to have its tests run.
#[derive(Default)]
pub(super) struct Destination {
    pub(super) path: RepoPath,
    pub(super) frame: Frame,
    /// Another file and its new text, without which the runner would not see this one.
    pub(super) registration: Option<(RepoPath, Text)>,
    pub(super) warnings: Vec<Warning>,
}

/// `old` and then `more`, which starts on a line of its own and takes the file's line ends.
pub(super) fn appended(old: &Text, more: &str) -> Text {
    inserted(old, None, more)
}

/// The same, with `more` before this offset if there is one.
pub(super) fn inserted(old: &Text, before: Option<usize>, more: &str) -> Text {
    let head = before.and_then(|at| old.as_str().get(..at)).unwrap_or(old.as_str());
    let is_open = !head.is_empty() && !head.ends_with('\n') && !more.is_empty();
    old.spliced(vec![Splice::insert(head.len(), [if is_open { "\n" } else { "" }, more].concat())])
}
