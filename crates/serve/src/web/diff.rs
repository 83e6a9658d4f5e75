//! A run's change as files and numbered lines, and the page that shows one file whole.

use accord_formats::RepoPath;
use accord_gate::Layout;
use accord_project::Error;
use accord_run::Journal;
use accord_run::engine::RunId;
use schemars::JsonSchema;
use serde::Serialize;

use super::app::Context;
use super::reply::{HttpError, Reply};
use super::rows::{page_path, path_segment};

/// How much of a change the run's page has. It is loaded again and again, and would get slow.
const MAX_LINES: usize = 6000;
const MAX_LINES_OF_A_FILE: usize = 1500;
const MAX_BYTES: usize = 1024 * 1024;

/// All of a run's change to one file.
#[derive(Serialize, JsonSchema)]
pub(super) struct DiffPage {
    run: RunId,
    run_page: String,
    path: String,
    /// Two entries if the file has become a link, or the other way round.
    diff: Vec<FileDiff>,
}

/// The changes to one file.
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct FileDiff {
    path: String,
    /// The page that shows all its lines, even those of a binary file.
    page: String,
    is_binary: bool,
    /// Whether it is one of accord's documents, such as the spec. These are listed last.
    is_document: bool,
    /// What git says besides the lines: new, renamed, binary, another mode.
    notes: Vec<String>,
    added: usize,
    removed: usize,
    lines: Vec<DiffLine>,
    /// How many lines are only on `page`, because the diff is too long.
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

/// The page `/diffs/RUN/PATH`.
pub(super) fn view(context: &Context<'_>) -> Reply<DiffPage> {
    let (run, path) = context.name.split_once('/').unwrap_or((&context.name, ""));
    let journal = Journal::find(&context.project, run).map_err(HttpError::bad_path)?;
    let read = |binary_as_text| -> Reply<Vec<FileDiff>> {
        let mut files = read_files(context, &journal, binary_as_text)?;
        files.retain(|file| file.path == path);
        Ok(files)
    };
    let mut diff = read(false)?;
    if diff.iter().any(|file| file.is_binary) {
        diff = read(true)?;
    }
    let run = journal.id;
    if diff.is_empty() {
        let message = format!("{run} does not change `{path}`");
        return Err(Error::not_found(message, "the run's page lists the files").into());
    }
    Ok(DiffPage { run_page: page_path("runs", &run), run, path: path.to_owned(), diff })
}

/// The run's change for its own page, with the code before the documents. No line is cut, but the
/// last ones of a file may be left to that file's page.
pub(super) fn preview(context: &Context<'_>, journal: &Journal) -> Reply<Vec<FileDiff>> {
    let mut files = read_files(context, journal, false)?;
    let (mut lines, mut bytes) = (MAX_LINES, MAX_BYTES);
    for file in &mut files {
        let fits = |line: &&DiffLine| {
            bytes.checked_sub(line.text.len()).map(|left| bytes = left).is_some()
        };
        let shown = file.lines.iter().take(lines.min(MAX_LINES_OF_A_FILE)).take_while(fits).count();
        file.left_out = file.lines.len() - shown;
        file.lines.truncate(shown);
        lines -= shown;
    }
    Ok(files)
}

fn read_files(
    context: &Context<'_>,
    journal: &Journal,
    binary_as_text: bool,
) -> Reply<Vec<FileDiff>> {
    let layout = Layout::new([context.project.settings()?.paths]);
    let mut files = parse(&accord_run::diff(journal, binary_as_text)?);
    for file in &mut files {
        file.is_document = layout.is_document(&RepoPath::listed(file.path.as_str()));
        file.page = format!("{}/{}", page_path("diffs", &journal.id), path_segment(&file.path));
    }
    files.sort_by_key(|file| file.is_document);
    Ok(files)
}

fn parse(diff: &str) -> Vec<FileDiff> {
    let mut files = Vec::<FileDiff>::new();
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
        file.lines.push(DiffLine { kind, number, text: line.to_owned() });
    }
    files
}

impl FileDiff {
    fn read_header(&mut self, line: &str) {
        let is_noise =
            ["index ", "--- ", "+++ ", "similarity "].iter().any(|it| line.starts_with(it));
        if let Some(path) = line.strip_prefix("rename to ") {
            path.trim_matches('"').clone_into(&mut self.path);
        } else if line.starts_with("Binary files ") {
            self.is_binary = true;
            self.notes.push("binary".into());
        } else if !is_noise {
            self.notes.push(line.trim_end_matches(" file mode 100644").to_owned());
        }
    }
}
