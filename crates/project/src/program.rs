//! Whether a program is there to be started.

use std::ffi::OsStr;
use std::path::Path;

use xshell::{Shell, cmd};

/// `program` is a name, or a path from `folder`. It asks sh, which starts checks, hooks and agents,
/// so that sh's own commands count too.
pub(crate) fn exists(folder: &Path, program: impl AsRef<OsStr>) -> bool {
    let test = r#"case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; *) command -v -- "$1" ;; esac"#;
    Shell::new().is_ok_and(|shell| {
        shell.change_dir(folder);
        cmd!(shell, "sh -c {test} sh {program}").quiet().ignore_stderr().read().is_ok()
    })
}
