//! Checks whether a program is installed, without starting it.

use std::ffi::OsStr;
use std::path::Path;

/// Whether `program`, a name or a path from `folder`, can be started. Checks, hooks and agents are
/// started by `sh`, so this asks `sh`, and its built-in commands count too.
pub(crate) fn exists(folder: &Path, program: impl AsRef<OsStr>) -> bool {
    let test = r#"case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; *) command -v -- "$1" ;; esac"#;
    let asked = accord_os::sh().args(["-c", test, "sh"]).arg(program).current_dir(folder).output();
    asked.is_ok_and(|answer| answer.status.success())
}

/// The programs that a shell command names literally. Those behind variables or a `cd` are skipped.
fn programs_of(command: &str) -> Vec<String> {
    let words = shlex::split(command).unwrap_or_default();
    let changes_folder = words.iter().any(|word| word.trim_start_matches('(') == "cd");
    let simple = words.split(|word| ["&&", "|"].contains(&word.as_str()));
    let programs = simple.filter_map(|words| words.iter().find(|word| !word.contains('=')));
    let is_plain = |word: &&String| {
        word.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c))
            && !(changes_folder && word.contains('/'))
    };
    programs.filter(is_plain).cloned().collect()
}

/// The first program in the shell `command` that is not installed.
pub(crate) fn missing(top: &Path, command: &str) -> Option<String> {
    programs_of(command).into_iter().find(|program| !exists(top, program))
}
