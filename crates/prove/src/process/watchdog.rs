//! A small process that ends a command and its descendants, even if accord is killed outright.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::prepared::KeptFile;

/// A file that the command writes, and that must be as it was if accord is killed.
pub(crate) struct Undo<'a> {
    pub(crate) path: &'a Path,
    /// Where what was at `path` is kept; nothing is there if there was nothing.
    pub(crate) aside: &'a Path,
    /// A locked file, whose lock is held until the work is done.
    pub(crate) lock: &'a File,
}

/// The running `watchdog.sh`. There is none on systems without process groups.
pub(super) struct Watchdog(Option<Child>);

impl Watchdog {
    pub(super) fn start(undo: Option<Undo<'_>>, kept: Option<&KeptFile>) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", include_str!("watchdog.sh"), "accord-watchdog"]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        if let Some(undo) = undo {
            command.args([undo.path, undo.aside]).stdout(undo.lock.try_clone()?);
        }
        match kept {
            Some(KeptFile { path, text }) => {
                command.env("ACCORD_KEPT_FILE", path).env("ACCORD_KEPT_TEXT", text)
            }
            None => command.env_remove("ACCORD_KEPT_FILE"),
        };
        // What is sent to accord's group must not reach it.
        accord_os::detach(&mut command);
        accord_os::HAS_PROCESS_GROUPS.then(|| command.spawn()).transpose().map(Self)
    }

    /// Tells it which process group to end.
    pub(super) fn guard(&mut self, group: u32) {
        self.tell(&format!("{group}\n"));
    }

    /// Has it send TERM, so that the command can remove its lock files, and soon after KILL.
    pub(super) fn terminate(&mut self) {
        self.tell("\n");
    }

    pub(super) fn is_done(&mut self) -> bool {
        self.0.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None)))
    }

    fn tell(&mut self, line: &str) {
        if let Some(input) = self.0.as_mut().and_then(|child| child.stdin.as_mut()) {
            // If someone has killed it, the command's own group is still ended by its owner.
            let _ = input.write_all(line.as_bytes());
        }
    }
}

/// Ends the watchdog, which has nothing to do once the command has ended.
impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
