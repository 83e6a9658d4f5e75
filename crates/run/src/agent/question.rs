//! A question that an agent asks through a tool. It waits in a file until the agent's call ends.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use accord_engine::Question;
use accord_formats::{Text, record};

const FILE: &str = "question.json";

/// Stores the question in `folder`. It fails with `AlreadyExists` if another one is waiting.
pub(crate) fn leave(folder: &Path, question: &Question) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(record::write(question).as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(folder.join(FILE))?;
    accord_git::sync_folder(folder)
}

/// Removes and returns the question in `folder`, if there is one.
pub(crate) fn take(folder: &Path) -> Option<Question> {
    let path = folder.join(FILE);
    let text = fs::read_to_string(&path).ok()?;
    fs::remove_file(path).ok()?;
    record::parse(&Text::from(text)).ok()
}
