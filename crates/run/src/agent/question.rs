//! A question that an agent asks through a tool. It waits in a file until the agent's call ends.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use accord_engine::Question;
use accord_formats::{Text, record};

const FILE: &str = "question.json";

/// Where the question waits: the one part of a run's `logs` that a confined agent can write to.
pub(crate) fn folder(logs: &Path) -> PathBuf {
    logs.join("asked")
}

/// Stores the question below `logs`. It fails with `AlreadyExists` if another one is waiting.
pub(crate) fn leave(logs: &Path, question: &Question) -> io::Result<()> {
    let folder = &folder(logs);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(record::write(question).as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(folder.join(FILE))?;
    accord_git::sync_folder(folder)
}

/// Removes and returns the question below `logs`, if there is one.
pub(crate) fn take(logs: &Path) -> Option<Question> {
    // An earlier version left it in `logs` itself.
    let paths = [folder(logs).join(FILE), logs.join(FILE)];
    let path = paths.iter().find(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()))?;
    let text = fs::read_to_string(path).ok()?;
    fs::remove_file(path).ok()?;
    record::parse(&Text::from(text)).ok()
}
