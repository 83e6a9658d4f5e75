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

/// The programs that a line for sh plainly names. What only sh could work out is left alone.
fn programs_of(command: &str) -> Vec<String> {
    let words = shlex::split(command).unwrap_or_default();
    let moves = words.iter().any(|word| word.trim_start_matches('(') == "cd");
    let simple = words.split(|word| ["&&", "|"].contains(&word.as_str()));
    let programs = simple.filter_map(|words| words.iter().find(|word| !word.contains('=')));
    let is_plain = |word: &&String| {
        word.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
            && !(moves && word.contains('/'))
    };
    programs.filter(is_plain).cloned().collect()
}

/// The first of them that is not there.
pub(crate) fn missing(top: &Path, command: &str) -> Option<String> {
    programs_of(command).into_iter().find(|program| !exists(top, program))
}
