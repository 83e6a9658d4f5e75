//! A unified diff, cut into files and numbered lines.

use accord_formats::{RepoPath, shortened};
use accord_gate::Layout;
use serde::Serialize;

/// A browser slows down past this; the counts still cover everything.
const MAX_LINES: usize = 6000;
const MAX_LINES_OF_A_FILE: usize = 1500;
const MAX_LINE_CHARS: usize = 2000;

#[derive(Default, Serialize)]
pub(super) struct File {
    path: String,
    /// One of accord's own, such as the spec. These come last.
    is_document: bool,
    /// What git says besides the lines: new, renamed, binary, another mode.
    notes: Vec<String>,
    added: usize,
    removed: usize,
    lines: Vec<Line>,
    left_out: usize,
}

#[derive(Serialize)]
struct Line {
    kind: Kind,
    /// In the new file.
    number: Option<usize>,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Hunk,
    Added,
    Removed,
    Kept,
}

/// From `a/PATH b/PATH`, either of which git may have quoted. A rename names its path later.
fn path_of(both: &str) -> String {
    let second = both.get(both.len() / 2 + 1..).unwrap_or(both).trim_matches('"');
    second.strip_prefix("b/").unwrap_or(both).to_owned()
}

pub(super) fn files(diff: &str, layout: &Layout) -> Vec<File> {
    let mut files = Vec::<File>::new();
    let mut shown = 0;
    // `None` until the file's first hunk.
    let mut next: Option<usize> = None;
    for line in diff.lines() {
        if let Some(both) = line.strip_prefix("diff --git ") {
            files.push(File { path: path_of(both), ..File::default() });
            next = None;
            continue;
        }
        let Some(file) = files.last_mut() else { continue };
        let kind = match line.bytes().next() {
            Some(b'@') => {
                let start = line.split(['+', ',', ' ']).skip_while(|it| !it.is_empty()).nth(1);
                next = Some(start.and_then(|number| number.parse().ok()).unwrap_or(1));
                Kind::Hunk
            }
            _ if next.is_none() => {
                file.take_header(line);
                continue;
            }
            Some(b'+') => Kind::Added,
            Some(b'-') => Kind::Removed,
            Some(b'\\') => Kind::Hunk,
            _ => Kind::Kept,
        };
        file.added += usize::from(kind == Kind::Added);
        file.removed += usize::from(kind == Kind::Removed);
        let number = next.filter(|_| matches!(kind, Kind::Added | Kind::Kept));
        next = number.map(|number| number + 1).or(next);
        if shown < MAX_LINES && file.lines.len() < MAX_LINES_OF_A_FILE {
            file.lines.push(Line { kind, number, text: shortened(line, MAX_LINE_CHARS) });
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

impl File {
    fn take_header(&mut self, line: &str) {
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
