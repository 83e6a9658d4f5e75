//! Splits a unified diff into files and numbered lines.

use accord_formats::{RepoPath, shortened};
use accord_gate::Layout;
use schemars::JsonSchema;
use serde::Serialize;

/// A browser gets slow with more lines than this. The counts still cover all of them.
const MAX_LINES: usize = 6000;
const MAX_LINES_OF_A_FILE: usize = 1500;
const MAX_LINE_CHARS: usize = 2000;

/// The changes to one file.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct FileDiff {
    path: String,
    /// Whether it is one of accord's documents, such as the spec. These are listed last.
    is_document: bool,
    /// What git says besides the lines: new, renamed, binary, another mode.
    notes: Vec<String>,
    added: usize,
    removed: usize,
    lines: Vec<DiffLine>,
    /// How many lines are not shown because the diff is too long.
    left_out: usize,
}

/// One line of a diff.
#[derive(Serialize, JsonSchema)]
struct DiffLine {
    kind: LineKind,
    /// Its number in the new file.
    number: Option<usize>,
    text: String,
}

/// What a line of a diff is.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Hunk,
    Added,
    Removed,
    Kept,
}

/// The path in `a/PATH b/PATH`, either half of which git may have quoted. For a rename, a later
/// header has the right one.
fn parse_path(both: &str) -> String {
    let second = both.get(both.len() / 2 + 1..).unwrap_or(both).trim_matches('"');
    second.strip_prefix("b/").unwrap_or(both).to_owned()
}

/// The files of `diff`, with the code before the documents.
pub(super) fn files(diff: &str, layout: &Layout) -> Vec<FileDiff> {
    let mut files = Vec::<FileDiff>::new();
    let mut shown = 0;
    // `None` until the file's first hunk.
    let mut next: Option<usize> = None;
    for line in diff.lines() {
        if let Some(both) = line.strip_prefix("diff --git ") {
            files.push(FileDiff { path: parse_path(both), ..FileDiff::default() });
            next = None;
            continue;
        }
        let Some(file) = files.last_mut() else { continue };
        let kind = match line.bytes().next() {
            Some(b'@') => {
                let start = line.split(['+', ',', ' ']).skip_while(|it| !it.is_empty()).nth(1);
                next = Some(start.and_then(|number| number.parse().ok()).unwrap_or(1));
                LineKind::Hunk
            }
            _ if next.is_none() => {
                file.read_header(line);
                continue;
            }
            Some(b'+') => LineKind::Added,
            Some(b'-') => LineKind::Removed,
            Some(b'\\') => LineKind::Hunk,
            _ => LineKind::Kept,
        };
        file.added += usize::from(kind == LineKind::Added);
        file.removed += usize::from(kind == LineKind::Removed);
        let number = next.filter(|_| matches!(kind, LineKind::Added | LineKind::Kept));
        next = number.map(|number| number + 1).or(next);
        if shown < MAX_LINES && file.lines.len() < MAX_LINES_OF_A_FILE {
            file.lines.push(DiffLine { kind, number, text: shortened(line, MAX_LINE_CHARS) });
            shown += 1;
        } else {
            file.left_out += 1;
        }
    }
    for file in &mut files {
        file.is_document = layout.is_document(&RepoPath::listed(file.path.as_str()));
    }
    files.sort_by_key(|file| file.is_document);
    files
}

impl FileDiff {
    fn read_header(&mut self, line: &str) {
        let is_noise =
            ["index ", "--- ", "+++ ", "similarity "].iter().any(|it| line.starts_with(it));
        if let Some(path) = line.strip_prefix("rename to ") {
            path.trim_matches('"').clone_into(&mut self.path);
        } else if line.starts_with("Binary files ") {
            self.notes.push("binary".into());
        } else if !is_noise {
            self.notes.push(line.trim_end_matches(" file mode 100644").to_owned());
        }
    }
}
