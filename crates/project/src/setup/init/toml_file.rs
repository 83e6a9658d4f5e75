//! A user's TOML file, edited with its comments, BOM and line ends kept.

use accord_formats::{RepoPath, Span, Text};
use accord_gate::{Place, read_text};
use toml_edit::DocumentMut;

use crate::workspace::editor::Editor;
use crate::workspace::lines::ended_like;
use crate::{Error, Result};

/// A TOML file of the work tree, with edits that are yet to be written.
pub(super) struct TomlFile {
    path: RepoPath,
    original: Text,
    pub(super) document: DocumentMut,
}

fn unusable(path: &RepoPath, text: &Text, span: &Span, why: &str) -> Error {
    Error::invalid(format!("{path} cannot be read: {why}"), "fix it, then try again")
        .at(Place::at_span(path, text, span))
}

impl TomlFile {
    pub(super) fn empty(path: &RepoPath) -> Self {
        Self { path: path.clone(), original: Text::default(), document: DocumentMut::new() }
    }

    pub(super) fn read(editor: &Editor, path: &RepoPath) -> Result<Option<Self>> {
        let Some(text) = read_text(&editor.disk, path)? else { return Ok(None) };
        let original = text.map_err(|fault| {
            unusable(path, &fault.readable, &fault.problem.span, &fault.problem.message)
        })?;
        Self::parse(path, original).map(Some)
    }

    pub(super) fn parse(path: &RepoPath, original: Text) -> Result<Self> {
        let document = original.as_str().parse::<DocumentMut>().map_err(|error| {
            let span = error.span().unwrap_or_default();
            unusable(path, &original, &span, error.message()).caused_by(error)
        })?;
        Ok(Self { path: path.clone(), original, document })
    }

    /// The top-level table `name`, which is added if it is missing.
    pub(super) fn table(&mut self, name: &str) -> Result<&mut dyn toml_edit::TableLike> {
        let table = self.document.entry(name).or_insert_with(toml_edit::table).as_table_like_mut();
        table.ok_or_else(|| {
            Error::invalid(
                format!("`{name}` in {} is not a table", self.path),
                "fix it, then try again",
            )
        })
    }

    /// Sets `key` in `table`. The comments around an existing value are kept.
    pub(super) fn set(
        &mut self,
        table: &str,
        key: &str,
        mut value: toml_edit::Value,
    ) -> Result<()> {
        let item = self.table(table)?.entry(key).or_insert(toml_edit::Item::None);
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *item = value.into();
        Ok(())
    }

    /// The file's path and new text.
    pub(super) fn finish(self) -> (RepoPath, String) {
        let original = self.original.as_str();
        let mut text = ended_like(original, &self.document.to_string());
        if original.starts_with('\u{feff}') && !text.starts_with('\u{feff}') {
            text.insert(0, '\u{feff}');
        }
        (self.path, text)
    }
}
