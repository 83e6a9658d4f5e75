//! A command in a terminal of its own, and someone who types there.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::sandbox::Sandbox;

pub(crate) struct Terminal {
    relay: Child,
    screen: BufReader<ChildStdout>,
    shown: String,
}

impl Terminal {
    /// Starts the shell line.
    pub(crate) fn run(repo: &Sandbox, line: &str) -> Self {
        let tools = repo.sibling("tools");
        if !tools.exists("terminal") {
            tools.write("terminal.c", include_str!("terminal.c"));
            tools.sh("cc -o terminal terminal.c").ok();
        }
        let mut command = repo.command(tools.dir.join("terminal"));
        command.arg(line).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut relay = command.spawn().unwrap();
        let screen = BufReader::new(relay.stdout.take().unwrap());
        Self { relay, screen, shown: String::new() }
    }

    /// Waits until `text` is shown, and returns the word after it.
    #[track_caller]
    pub(crate) fn word_after(&mut self, text: &str) -> String {
        let mut new = Vec::new();
        while !new.ends_with(text.as_bytes()) {
            let count = self.screen.read_until(*text.as_bytes().last().unwrap(), &mut new).unwrap();
            assert!(count > 0, "expected {text:?} in {}", String::from_utf8_lossy(&new));
        }
        let bytes = self.screen.by_ref().bytes().map(Result::unwrap);
        let word: String =
            bytes.take_while(|byte| !byte.is_ascii_whitespace()).map(char::from).collect();
        self.shown += &format!("{}{word} ", String::from_utf8_lossy(&new));
        word
    }

    pub(crate) fn types(self, line: &str) -> Self {
        writeln!(self.relay.stdin.as_ref().unwrap(), "{line}").unwrap();
        self
    }

    /// Types the number that accord asks for.
    #[track_caller]
    pub(crate) fn confirms(mut self) -> Self {
        let number = self.word_after("person, type ");
        self.types(&number)
    }

    /// Asserts the exit code, and returns all that was shown.
    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> String {
        self.screen.read_to_string(&mut self.shown).unwrap();
        assert_eq!(self.relay.wait().unwrap().code(), Some(code), "{}", self.shown);
        self.shown.clone()
    }
}

/// Ctrl-C ends what still runs.
impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.relay.stdin.as_ref().map(|mut keys| keys.write_all(b"\x03"));
        let _ = self.relay.wait();
    }
}
