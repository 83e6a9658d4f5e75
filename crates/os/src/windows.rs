//! Windows, with Git for Windows.

use std::ffi::{OsStr, c_int};
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::SystemTime;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use signal_hook::consts::{SIGINT, SIGTERM};

/// The signals with which a person or a terminal ends a program.
pub const ENDING_SIGNALS: &[c_int] = &[SIGINT, SIGTERM];

/// Whether a shell script can end a command's descendants by their process group.
pub const HAS_PROCESS_GROUPS: bool = false;

/// Whether `:` parts the entries of a search path such as `PYTHONPATH`, as it does in sh.
pub const JOINS_PATHS_WITH_COLON: bool = false;

/// The controlling terminal: the file to read from, and the one to write to.
pub const TERMINAL: [&str; 2] = ["CONIN$", "CONOUT$"];

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// The permissions for a Unix `mode`, where the system has such.
pub fn permissions(_mode: u32) -> Option<Permissions> {
    None
}

/// The executable bit of the file at `path`, where the system has one.
pub fn executable_bit(_path: &Path) -> Option<bool> {
    None
}

/// Makes a symbolic link to `target`. Windows allows that only in Developer Mode.
pub fn symlink(target: &Path, at: &Path) -> io::Result<()> {
    if at.parent().is_some_and(|folder| folder.join(target).is_dir()) {
        symlink_dir(target, at)
    } else {
        symlink_file(target, at)
    }
}

/// Makes the file or folder at the absolute path `target` appear at `at` too, for any user.
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    if target.is_dir() { junction::create(target, at) } else { fs::copy(target, at).map(drop) }
}

/// Opens a file so that it can be synced to the disk.
pub fn open_to_sync(path: &Path) -> io::Result<File> {
    File::options().write(true).open(path)
}

/// When a file was last written, moved or copied here, whatever its modification time says.
pub fn arrival_time(file: &Metadata) -> SystemTime {
    file.created().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A command for the program `name`, found as a person's shell would find it. `Command` alone
/// misses the `.cmd` files that npm installs.
pub fn command(name: impl AsRef<OsStr>) -> Command {
    let found = which::which_global(&name).ok();
    Command::new(found.as_ref().map_or(name.as_ref(), |path| path.as_os_str()))
}

/// A command for `sh`. By default, Git for Windows puts git on PATH and leaves its `sh` off.
pub fn sh() -> Command {
    static SH: LazyLock<PathBuf> = LazyLock::new(|| {
        let beside_git = || {
            let git = which::which_global("git").ok()?;
            let tops = git.ancestors().skip(2).take(2);
            tops.flat_map(|top| ["bin/sh.exe", "usr/bin/sh.exe"].map(|sh| top.join(sh)))
                .find(|sh| sh.is_file())
        };
        which::which_global("sh").ok().or_else(beside_git).unwrap_or_else(|| "sh".into())
    });
    Command::new(&*SH)
}

/// Keeps the Ctrl-C that is meant for this process from `command`.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Starts `command` so that killing it also kills what it has started.
pub fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(JobObject).spawn()
}

/// Runs `command`, and ends this process with its exit code. It returns only if that cannot be done.
pub fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(2)),
        Err(error) => error,
    }
}
