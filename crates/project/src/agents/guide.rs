//! The lines that accord adds to AGENTS.md, between two markers.

use std::ops::Range;

use super::entry::EditError;
use crate::workspace::lines::{appended, without};

pub(super) const FILE: &str = "AGENTS.md";
const BEGIN: &str = "<!-- accord:begin 1 -->";
const END: &str = "<!-- accord:end -->";

/// What an agent needs to know about accord, in Markdown.
pub const GUIDE: &str = "\
## accord

accord refuses a merge until the work matches its spec and wishes. Use its MCP tools or commands.

- Before you start, read the spec and its binding rules: `accord status`, `accord spec show SLUG`.
- Back each criterion with a test: `accord spec set SLUG AC implemented --evidence PATH::TEST`.
- Say how each wish stands, truthfully: `accord expect set ID WISH met|partial|missed --reason \
                         TEXT`.
- Before you say that you are done, run `accord prove` and `accord gate`, and follow each help \
                         line.
- Only a person approves, waives, accepts, allows, overrides, retires or resolves. Ask for it.
- Never drop or reword a criterion or wish, or loosen `accord.toml`, to get a pass.
";

/// The byte range from marker to marker, with the last line end.
fn block(text: &str) -> Result<Option<Range<usize>>, EditError> {
    let mut at = 0;
    let mut start = None;
    for line in text.split_inclusive('\n') {
        match (line.trim(), start) {
            (BEGIN, None) => start = Some(at),
            (END, Some(start)) => return Ok(Some(start..at + line.len())),
            (BEGIN | END, _) => break,
            _ => {}
        }
        at += line.len();
    }
    if start.is_none() && at == text.len() {
        Ok(None)
    } else {
        Err(EditError::UnpairedMarkers { begin: BEGIN, end: END })
    }
}

/// Adds the guide. One that is there already stays as it is, since a person may have edited it.
pub(super) fn add(text: &str) -> Result<String, EditError> {
    Ok(match block(text)? {
        Some(_) => text.to_owned(),
        None => appended(text, &format!("{BEGIN}\n{GUIDE}{END}\n")),
    })
}

pub(super) fn remove(text: &str) -> Result<String, EditError> {
    Ok(block(text)?.map_or_else(|| text.to_owned(), |block| without(text, block)))
}
