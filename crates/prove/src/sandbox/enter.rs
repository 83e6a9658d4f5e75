//! The hidden subcommand, which is the first thing that runs in a sandbox.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;

/// Starts the name of a variable that is meant for the command alone. Cargo's `LD_LIBRARY_PATH`
/// leads to folders that the command can write, so nothing that runs before it may have that.
const HELD_BACK: &str = "ACCORD_CONFINED_";

/// What the hidden subcommand is told.
pub struct Entry {
    /// A file that is removed when the command starts. It tells a command that failed from a
    /// sandbox that did.
    pub marker: PathBuf,
    /// Apply Landlock, and let these paths be written.
    pub writable: Option<Vec<PathBuf>>,
    /// Whether Landlock lets the command connect to anything.
    pub has_network: bool,
    /// The program and its arguments.
    pub words: Vec<OsString>,
}

impl Entry {
    /// Adds the subcommand and its arguments.
    pub(super) fn add_to(&self, command: &mut Command) {
        command.args(["confine", "--marker"]).arg(&self.marker);
        command.args(self.writable.is_some().then_some("--landlock"));
        for path in self.writable.iter().flatten() {
            command.arg("--write").arg(path);
        }
        command.args((!self.has_network).then_some("--offline")).arg("--").args(&self.words);
    }
}

/// The name under which the variable `name` reaches [`enter`].
pub(super) fn held_back(name: &OsStr) -> OsString {
    [HELD_BACK.as_ref(), name].into_iter().collect()
}

/// Becomes the command of `entry`. It returns only if that cannot be done.
pub fn enter(entry: &Entry) -> io::Error {
    let Some((program, arguments)) = entry.words.split_first() else {
        return io::Error::other("there is no command");
    };
    let mut command = Command::new(program);
    command.args(arguments);
    for (held, value) in std::env::vars_os() {
        if let Some(name) = held.to_str().and_then(|held| held.strip_prefix(HELD_BACK)) {
            command.env_remove(&held).env(name, value);
        }
    }
    if let Err(error) = restrict(entry).and_then(|()| fs::remove_file(&entry.marker)) {
        return error;
    }
    let error = accord_os::exec(&mut command);
    // Without the marker this counts as a failure of the command, which is the next best thing.
    let _ = File::create_new(&entry.marker);
    io::Error::new(error.kind(), format!("cannot start {}: {error}", program.display()))
}

#[cfg(target_os = "linux")]
fn restrict(entry: &Entry) -> io::Result<()> {
    // This takes away the user's terminal. It fails for the leader of a group, as under Landlock.
    let _ = nix::unistd::setsid();
    let Some(writable) = &entry.writable else { return Ok(()) };
    super::landlock::restrict(writable, entry.has_network).map_err(|error| match error {
        landlock::RulesetError::HandleAccesses(landlock::HandleAccessesError::Net(_)) => {
            io::Error::other("before Linux 6.7, `sandbox.network = false` needs bubblewrap")
        }
        landlock::RulesetError::HandleAccesses(_) => {
            io::Error::other("the kernel is older than 5.19, or has it switched off")
        }
        error => io::Error::other(error),
    })
}

#[cfg(not(target_os = "linux"))]
fn restrict(entry: &Entry) -> io::Result<()> {
    entry.writable.as_ref().map_or(Ok(()), |_| Err(io::ErrorKind::Unsupported.into()))
}
