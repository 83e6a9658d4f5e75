//! Starting the `git` program. Every call goes through [`run`], which logs it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Output;
use std::time::Instant;

use accord_formats::command::CHECKOUT_VARIABLES;
use xshell::{Cmd, Shell};

use crate::{Error, Result};

/// Commands that change no ref and no index, and so start no hook.
const STARTS_NO_HOOK: [&str; 15] = [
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

/// How [`git_in`] runs a command.
#[derive(Clone, Copy, Default)]
pub(crate) struct GitOptions<'a> {
    /// Whether git behaves as it does for the user. If false, no hook runs, nothing is signed, and
    /// paths are not taken for patterns.
    pub(crate) with_hooks: bool,
    /// Git settings for this call alone, each as `name=value`.
    pub(crate) settings: &'a [&'a str],
    /// An index file to use in place of the checkout's own.
    pub(crate) index: Option<&'a Path>,
    /// A folder to use in place of the repository's own for objects.
    pub(crate) objects: Option<&'a Path>,
    /// Standard input.
    pub(crate) input: &'a str,
    /// Whether exit code 1 means "no" or "none", and is no failure.
    pub(crate) may_say_no: bool,
}

/// Runs git in `folder`, whichever repository the environment's `GIT_DIR` points to. Returns its
/// output without the last line end.
pub(crate) fn git_in<S: AsRef<OsStr>>(
    folder: &Path,
    options: GitOptions<'_>,
    args: &[S],
) -> Result<String> {
    // Options and their absolute paths may stand before the command's name.
    let mut words = args.iter().filter_map(|word| word.as_ref().to_str());
    let name = words.find(|word| word.starts_with(char::is_lowercase)).unwrap_or_default();
    let failed = |cause: &str| {
        let message = format!("`git {name}` failed in {}: {}", folder.display(), cause.trim());
        Error::new(message, "fix what git reports, and try again")
    };
    let shell = Shell::new().map_err(|error| failed(&error.to_string()).caused_by(error))?;
    let mut command = shell.cmd("git").arg("-C").arg(folder).stdin(options.input);
    if !options.with_hooks {
        command = command.args(["-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false"]);
        command = command.args(["--literal-pathspecs", "--no-optional-locks"]);
        if !STARTS_NO_HOOK.contains(&name) {
            // `-c` cannot take a name with `=` in it.
            let off = |hook| format!("--config-env={hook}.enabled=ACCORD_FALSE");
            command = command.args(config_hooks(folder)?.iter().map(off));
            command = command.env("ACCORD_FALSE", "false");
        }
    }
    let command = (CHECKOUT_VARIABLES.iter().fold(command, Cmd::env_remove))
        .envs(options.index.map(|index| ("GIT_INDEX_FILE", index)))
        .envs(options.objects.map(|objects| ("GIT_OBJECT_DIRECTORY", objects)))
        .args(options.settings.iter().flat_map(|setting| ["-c", setting]));
    let output = run(command, folder, args)?;
    if !(output.status.success() || (options.may_say_no && output.status.code() == Some(1))) {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(text_of(&output.stdout))
}

/// Runs `git`, a command with its global options, on `args`. Its exit code is the caller's to check.
pub(crate) fn run<S: AsRef<OsStr>>(git: Cmd<'_>, folder: &Path, args: &[S]) -> Result<Output> {
    let start = Instant::now();
    // libgit2 ignores replace refs, and git must see the same objects.
    let output = git.arg("--no-replace-objects").args(args).quiet().ignore_status().output();
    let output = output.map_err(|error| {
        let help = "install git 2.39 or later, and put it on PATH";
        Error::new(format!("cannot run git: {error}"), help).caused_by(error)
    })?;
    log::debug!(
        "git {} (in {}; {}; {:.1?})",
        command_line(args),
        folder.display(),
        output.status,
        start.elapsed()
    );
    Ok(output)
}

/// Git's output as text, without its last line end.
pub(crate) fn text_of(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}

/// The arguments for a log or a message. A URL may hold a token, so its user and password are hidden.
pub(crate) fn command_line<S: AsRef<OsStr>>(args: &[S]) -> String {
    let word = |arg: &S| {
        let arg = arg.as_ref().to_string_lossy();
        match arg.split_once("://").zip(arg.rsplit_once('@')) {
            Some(((scheme, _), (_, address))) => format!("{scheme}://***@{address}"),
            None => arg.into_owned(),
        }
    };
    args.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// The key `hook.NAME` of each hook in git's config. `core.hooksPath` does not stop these, and git
/// 2.54 can switch them off only by name. They are listed each time, because an install script may
/// add one at any moment.
fn config_hooks(folder: &Path) -> Result<BTreeSet<String>> {
    let query = ["config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$"];
    let keys = git_in(folder, GitOptions { may_say_no: true, ..GitOptions::default() }, &query)?;
    Ok(keys.split('\0').filter_map(|key| key.strip_suffix(".event")).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::command_line;

    #[test]
    fn a_logged_url_keeps_its_address_and_loses_its_password() {
        let args = ["fetch", "https://bot:p@ss@example.com/a.git", "HEAD@{1}", "file:///a"];
        assert_eq!(command_line(&args), "fetch https://***@example.com/a.git HEAD@{1} file:///a");
    }
}
