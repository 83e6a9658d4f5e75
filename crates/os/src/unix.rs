//! Linux, macOS and other Unix systems.

use std::ffi::{OsStr, c_int};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The signals with which a person or a terminal ends a program.
pub const ENDING_SIGNALS: &[c_int] = &[SIGHUP, SIGINT, SIGTERM];

/// Whether a shell script can end a command's descendants by their process group.
pub const HAS_PROCESS_GROUPS: bool = true;

/// Whether `:` parts the entries of a search path such as `PYTHONPATH`, as it does in sh.
pub const JOINS_PATHS_WITH_COLON: bool = true;

/// The controlling terminal: the file to read from, and the one to write to.
pub const TERMINAL: [&str; 2] = ["/dev/tty"; 2];

/// The permissions for a Unix `mode`, where the system has such.
pub fn permissions(mode: u32) -> Option<Permissions> {
    Some(Permissions::from_mode(mode))
}

/// The executable bit of the file at `path`, where the system has one.
pub fn executable_bit(path: &Path) -> Option<bool> {
    Some(fs::metadata(path).is_ok_and(|found| found.mode() & 0o111 != 0))
}

/// Makes a symbolic link to `target`.
pub fn symlink(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Makes the file or folder at the absolute path `target` appear at `at` too, for any user.
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    symlink(target, at)
}

/// Opens a file so that it can be synced to the disk.
pub fn open_to_sync(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// When a file was last written, moved or copied here, whatever its modification time says.
pub fn arrival_time(file: &Metadata) -> SystemTime {
    let seconds = file.ctime().try_into().unwrap_or(0);
    SystemTime::UNIX_EPOCH + Duration::new(seconds, file.ctime_nsec().try_into().unwrap_or(0))
}

/// A command for the program `name`, found as a person's shell would find it.
pub fn command(name: impl AsRef<OsStr>) -> Command {
    Command::new(name)
}

/// A command for `sh`.
pub fn sh() -> Command {
    Command::new("sh")
}

/// Keeps the Ctrl-C that is meant for this process from `command`.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

/// Starts `command` so that killing it also kills what it has started.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn()
}

/// Has `command` take the place of this process. It returns only if that cannot be done.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}
