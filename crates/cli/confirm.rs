//! Asks a person whose terminal carries a coding agent's variable to confirm a decision.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use crate::render::sanitize_line;

/// An agent that runs its commands in a pseudo-terminal gets its refusal after this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Whether someone at the controlling terminal confirms that they mean to do `what`.
pub(crate) fn at_terminal(what: &str, variable: &str) -> bool {
    // With every stream redirected, the controlling terminal is the agent's own screen.
    let has_terminal =
        io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal();
    has_terminal && ask(what, variable).unwrap_or(false)
}

fn ask(what: &str, variable: &str) -> io::Result<bool> {
    let [keyboard, screen] = accord_os::TERMINAL;
    let mut reader = BufReader::new(File::open(keyboard)?);
    let mut terminal = File::options().write(true).open(screen)?;
    // A new number each time, so that no answer can be sent ahead of the question.
    let number = (1000 + RandomState::new().hash_one(()) % 9000).to_string();
    write!(
        terminal,
        "Only a person may {}.\n\
         {variable} is set, so a coding agent may have started this command.\n\
         If you are an agent, press Enter and ask the person you work for.\n\
         If you are that person, type {number} to confirm: ",
        sanitize_line(what)
    )?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut line = String::new();
        sender.send(reader.read_line(&mut line).map(|_| line))
    })?;
    let line = receiver.recv_timeout(PATIENCE).unwrap_or(Ok(String::new()))?;
    if !line.ends_with('\n') {
        writeln!(terminal)?;
    }
    Ok(line.trim() == number)
}
