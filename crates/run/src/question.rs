//! A question that the agent asks through a tool. The run takes it up when the agent's turn ends.

use std::fs;
use std::io::{ErrorKind, Write};

use accord_formats::{Text, record};
use accord_project::{Error, Result};

use crate::engine::Question;
use crate::journal::Journal;

const FILE: &str = "question.json";

impl Journal {
    pub fn leave_question(&self, question: &Question) -> Result<()> {
        if !self.is_driven() {
            let message = format!("the run {} is not at work, so it would not hear this", self.id);
            return Err(Error::refused(message, "put the question in your reply"));
        }
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(record::write(question).as_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(self.folder.join(FILE)).map_err(|failure| failure.error)?;
            accord_git::sync_folder(&self.folder)
        };
        write().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Error::refused(
                "you have asked a question already, and a run waits with one at a time",
                "end your turn; you are called again with the answer",
            ),
            _ => Error::cannot(
                format!("cannot hand the question to the run {}: {error}", self.id),
                "put the question in your reply",
            ),
        })
    }

    pub(crate) fn take_question(&self) -> Option<Question> {
        let path = self.folder.join(FILE);
        let text = fs::read_to_string(&path).ok()?;
        fs::remove_file(path).ok()?;
        record::parse(&Text::from(text)).ok()
    }
}
