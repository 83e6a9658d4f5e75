//! The language of the labels in a new expectations file.

use accord_formats::expectations::{Expectations, Labels};
use accord_formats::task::TaskFile;
use accord_gate::{Document, Snapshot};

use crate::Result;
use crate::workspace::editor::Editor;

/// How many of the latest files are asked.
const MAX_FILES: usize = 9;

/// The configured language, or that of most of the repository's latest wishes, or else English.
pub(crate) fn for_new_file(editor: &Editor) -> Result<Labels> {
    if let Some(labels) = editor.settings.tasks.labels {
        return Ok(labels);
    }
    let mut others = Vec::new();
    for task in editor.disk.tasks(&editor.layout)?.iter().rev() {
        let file =
            Document::<Expectations>::read(&editor.disk, &task.file(TaskFile::Expectations))?;
        others.extend(file.filter(|it| !it.parsed.wishes.is_empty()).map(|it| it.parsed.labels));
        if others.len() == MAX_FILES {
            break;
        }
    }
    let russian = others.iter().filter(|labels| **labels == Labels::Russian).count();
    Ok(if russian > 0 && russian * 2 >= others.len() { Labels::Russian } else { Labels::English })
}
