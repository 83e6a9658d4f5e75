//! The lines that differ between two versions of a file.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// How many lines of a diff are shown, and how many characters of each.
const MAX_SHOWN_LINES: usize = 10;
const MAX_SHOWN_CHARS: usize = 160;

/// A stretch of lines that a change replaces.
pub(super) struct Hunk {
    /// Its bytes in the old version.
    pub(super) old: Range<usize>,
    /// Its bytes in the new version.
    pub(super) new: Range<usize>,
}

pub(super) fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let lines = |text| Vec::from_iter(<[u8]>::split_inclusive(text, |byte| *byte == b'\n'));
    let (old, new) = (lines(old), lines(new));
    let starts = |lines: &[&[u8]]| {
        let ends = lines.iter().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter([0].into_iter().chain(ends))
    };
    let (old_starts, new_starts) = (starts(&old), starts(&new));
    let bytes = |starts: &[usize], lines: Range<usize>| {
        Some(*starts.get(lines.start)?..*starts.get(lines.end)?)
    };
    let changes = capture_diff_slices(Algorithm::Patience, &old, &new);
    let changes = changes.iter().filter(|change| change.tag() != DiffTag::Equal);
    changes
        .filter_map(|it| {
            Some(Hunk {
                old: bytes(&old_starts, it.old_range())?,
                new: bytes(&new_starts, it.new_range())?,
            })
        })
        .collect()
}

/// The number of the line that has the byte `at`.
pub(super) fn line_number(text: &[u8], at: usize) -> usize {
    memchr::memchr_iter(b'\n', text.get(..at).unwrap_or(text)).count() + 1
}

/// The start of a diff from `real` to `wrong`, with a line before and after each hunk.
pub(super) fn short_diff(real: &[u8], wrong: &[u8]) -> String {
    let mut shown = Vec::new();
    let mut add = |mark: char, text: &str| {
        let cut = |line: &str| {
            String::from_iter([mark].into_iter().chain(line.chars().take(MAX_SHOWN_CHARS)))
        };
        shown.extend(text.lines().take(MAX_SHOWN_LINES / 2).map(cut));
    };
    let text = String::from_utf8_lossy;
    for Hunk { old, new } in hunks(real, wrong).into_iter().take(MAX_SHOWN_LINES) {
        add(' ', text(&real[..old.start]).lines().next_back().unwrap_or_default());
        add('-', &text(&real[old.clone()]));
        add('+', &text(&wrong[new]));
        add(' ', text(&real[old.end..]).lines().next().unwrap_or_default());
    }
    shown.truncate(MAX_SHOWN_LINES);
    shown.join("\n")
}
