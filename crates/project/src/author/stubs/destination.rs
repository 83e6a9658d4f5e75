//! The file that takes the stubs.

use accord_formats::{RepoPath, Splice, Text};

use crate::Warning;

/// A test file, and what else it takes to have its tests run.
#[derive(Default)]
pub(super) struct Destination {
    pub(super) path: RepoPath,
    /// Another file and its new text, without which the runner would not see this one.
    pub(super) registration: Option<(RepoPath, Text)>,
    pub(super) warnings: Vec<Warning>,
}

/// `old` and then `more`, which starts on a line of its own and takes the file's line ends.
pub(super) fn appended(old: &Text, more: &str) -> Text {
    let text = old.as_str();
    let is_open = !text.is_empty() && !text.ends_with('\n') && !more.is_empty();
    old.spliced(vec![Splice::insert(text.len(), [if is_open { "\n" } else { "" }, more].concat())])
}
