//! Git in a folder that is named outright, whichever repository the environment points to.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use accord_gate::CHECKOUT_VARIABLES;
use xshell::Shell;

use crate::{Error, Result};

/// Commands that change no ref and no index, and so start no hook.
const HOOKLESS: [&str; 15] = [
    "cat-file",
    "check-ignore",
    "commit-tree",
    "config",
    "diff-index",
    "diff-tree",
    "for-each-ref",
    "hash-object",
    "log",
    "ls-files",
    "merge-base",
    "rev-list",
    "rev-parse",
    "status",
    "var",
];

/// How a git command is run.
#[derive(Clone, Copy, Default)]
pub struct GitOptions<'a> {
    /// Without, no hook runs, nothing is signed, and paths are no patterns.
    pub with_hooks: bool,
    /// Each is `name=value`.
    pub settings: &'a [&'a str],
    /// In place of the checkout's own.
    pub index: Option<&'a Path>,
    pub input: &'a str,
    /// Exit code 1 is an answer too.
    pub may_say_no: bool,
}

/// Git's output without its last line end, or its own message if it failed.
pub fn git_in<S: AsRef<OsStr>>(
    folder: &Path,
    manner: GitOptions<'_>,
    args: &[S],
) -> Result<String> {
    // Options and their absolute paths may stand before the command's name.
    let mut words = args.iter().filter_map(|word| word.as_ref().to_str());
    let name = words.find(|word| word.starts_with(char::is_lowercase)).unwrap_or_default();
    let failed = |cause: &str| {
        let message = format!("`git {name}` failed in {}: {}", folder.display(), cause.trim());
        Error::new(message, "mend what git reports, and try again")
    };
    let shell = Shell::new().map_err(|error| failed(&error.to_string()))?;
    let mut command = shell.cmd("git").arg("-C").arg(folder).stdin(manner.input);
    if !manner.with_hooks {
        command = command.args(["-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false"]);
        command = command.args(["--literal-pathspecs", "--no-optional-locks"]);
        if !HOOKLESS.contains(&name) {
            // `-c` cannot take a name with `=` in it.
            let off = |hook| format!("--config-env={hook}.enabled=ACCORD_FALSE");
            command = command.args(config_hooks(folder)?.iter().map(off));
            command = command.env("ACCORD_FALSE", "false");
        }
    }
    let output =
        (CHECKOUT_VARIABLES.iter().fold(command, |command, name| command.env_remove(name)))
            .envs(manner.index.map(|index| ("GIT_INDEX_FILE", index)))
            .args(manner.settings.iter().flat_map(|setting| ["-c", setting]))
            .arg("--no-replace-objects")
            .args(args)
            .ignore_status()
            .output()
            .map_err(|error| failed(&error.to_string()))?;
    if !(output.status.success() || (manner.may_say_no && output.status.code() == Some(1))) {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
}

/// `hook.NAME` for each hook in git's config, which `core.hooksPath` does not stop. Git 2.54 can
/// switch them off only by name, and an install script may add one at any time.
fn config_hooks(folder: &Path) -> Result<BTreeSet<String>> {
    let question = ["config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$"];
    let keys = git_in(folder, GitOptions { may_say_no: true, ..GitOptions::default() }, &question)?;
    Ok(keys.split('\0').filter_map(|key| key.strip_suffix(".event")).map(str::to_owned).collect())
}
