//! Lines that accord adds to a text file between two markers, and takes out again.

use std::ops::Range;

use super::entry::EditError;
use crate::workspace::lines::{appended, without};

/// The two marker lines.
pub(super) struct Block {
    pub(super) begin: &'static str,
    pub(super) end: &'static str,
}

impl Block {
    /// The byte range from marker to marker, with the last line end.
    fn find(&self, text: &str) -> Result<Option<Range<usize>>, EditError> {
        let Self { begin, end } = *self;
        let mut at = 0;
        let mut start = None;
        for line in text.split_inclusive('\n') {
            match (line.trim(), start) {
                (marker, None) if marker == begin => start = Some(at),
                (marker, Some(start)) if marker == end => return Ok(Some(start..at + line.len())),
                (marker, _) if marker == begin || marker == end => break,
                _ => {}
            }
            at += line.len();
        }
        if start.is_none() && at == text.len() {
            Ok(None)
        } else {
            Err(EditError::UnpairedMarkers { begin, end })
        }
    }

    /// Adds `lines`. A block that is there already stays as it is, since a person may have edited it.
    pub(super) fn add(&self, text: &str, lines: &str) -> Result<String, EditError> {
        Ok(match self.find(text)? {
            Some(_) => text.to_owned(),
            None => appended(text, &format!("{}\n{lines}{}\n", self.begin, self.end)),
        })
    }

    pub(super) fn remove(&self, text: &str) -> Result<String, EditError> {
        Ok(self.find(text)?.map_or_else(|| text.to_owned(), |block| without(text, block)))
    }
}
