//! The text of our hook scripts, and the branch patterns for which they start accord.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Hook;
use crate::{Repo, Result, write_atomically};

const MARK: &str = "# accord-hook ";
/// Ends each script that runs the gate.
pub(super) const LAST_LINE: &str = "# accord: lines that you add below run after the gate\n";

/// The parts from which hook scripts are put together: the files of `hooks/`, which the root
/// package embeds.
#[derive(Default)]
pub struct Scripts {
    /// The frame of every script that runs the gate.
    pub common: &'static str,
    /// The body of the pre-merge-commit hook.
    pub pre_merge_commit: &'static str,
    /// The body of the pre-push hook.
    pub pre_push: &'static str,
    /// The body of the reference-transaction hook.
    pub reference_transaction: &'static str,
    /// The body of the pre-receive hook.
    pub pre_receive: &'static str,
    /// The lines that an entry script adds, so that the gate runs only once.
    pub entry: &'static str,
    /// The command that git's config runs.
    pub configured: &'static str,
    /// The lines that find the user's own hook when `core.hooksPath` leads to ours.
    pub redirect: &'static str,
    /// A script that only runs the user's own hook.
    pub forward: &'static str,
    /// A function that finds an installed accord, for a clone that has no copy yet.
    pub find: &'static str,
    /// The lines that go into a hook manager's script.
    pub managed: &'static str,
}

/// Puts hook scripts together for one set of protected branches.
pub(super) struct ScriptWriter<'a> {
    pub(super) scripts: &'a Scripts,
    pub(super) protected: &'a [String],
}

/// Where a script lies. Each is a folder of the git directory, so the script finds accord's state
/// by a relative path, and the repository can be moved.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// Git's own hooks folder.
    Hooks,
    /// The folder that we point `core.hooksPath` at.
    Redirect,
    /// The folder that git's config and the hook managers call.
    Entry,
}

impl ScriptWriter<'_> {
    /// The script that runs the gate in `hook`.
    pub(super) fn render(&self, hook: Hook, place: Place) -> String {
        let gate = match hook {
            Hook::PreMergeCommit => self.scripts.pre_merge_commit,
            Hook::PrePush => self.scripts.pre_push,
            Hook::ReferenceTransaction => self.scripts.reference_transaction,
            Hook::PreReceive => self.scripts.pre_receive,
        };
        let place = match place {
            Place::Hooks => "",
            Place::Redirect => self.scripts.redirect,
            Place::Entry => self.scripts.entry,
        };
        let patterns: Vec<String> =
            filter_patterns(self.protected).map(|pattern| quoted(&in_any_case(&pattern))).collect();
        let script = self.scripts.common.replace("@PLACE@", place).replace("@GATE@", gate);
        let script = script.replace("@EXE@", std::env::consts::EXE_SUFFIX);
        script.replace("@HOOK@", hook.name()).replace("@PROTECTED@", &patterns.join(" "))
            + LAST_LINE
    }

    /// A script that only runs the earlier folder's hook `name`.
    pub(super) fn forward(&self, name: &str) -> String {
        self.scripts.forward.replace("@PLACE@", self.scripts.redirect).replace("@HOOK@", name)
    }
}

/// One shell word that stands for exactly `text`.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A pattern for sh's `case` that also matches in other letter case, as some disks do.
fn in_any_case(pattern: &str) -> String {
    let either = |c: char| match c.is_ascii_alphabetic() && !pattern.contains('[') {
        true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        false => c.to_string(),
    };
    pattern.chars().map(either).collect()
}

/// The start of a hook, which is enough to tell whose it is. A hook may be a large program.
pub(super) fn first_bytes(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
    String::from_utf8_lossy(&start).into_owned()
}

/// Whether accord wrote the script at `path`.
pub(super) fn is_ours(path: &Path) -> bool {
    first_bytes(path).lines().nth(1).is_some_and(|line| line.starts_with(MARK))
}

/// Whether `path` is a script of ours that runs the gate, and not one that only forwards.
pub(super) fn is_gate(path: &Path) -> bool {
    is_ours(path) && first_bytes(path).contains("\nhook=")
}

/// Patterns for sh's `case` that match at least what the globs do.
fn filter_patterns(globs: &[String]) -> impl Iterator<Item = String> {
    globs
        .iter()
        .filter(|glob| !glob.starts_with('!') && !glob.contains('\n'))
        .map(|glob| glob.replace("**/", "*"))
}

pub(super) fn patterns_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("protected")
}

/// The patterns of protected branches that the hook scripts know of.
pub fn recorded_patterns(repo: &Repo) -> Vec<String> {
    fs::read_to_string(patterns_file(repo)).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Tells the hook scripts which branches are protected, without installing them again.
pub fn record_patterns(repo: &Repo, globs: &[String]) -> Result<()> {
    let patterns: Vec<String> = filter_patterns(globs).collect();
    if patterns == recorded_patterns(repo) {
        return Ok(());
    }
    let lines: String = patterns.iter().map(|pattern| format!("{pattern}\n")).collect();
    write_atomically(&patterns_file(repo), lines.as_bytes())
}
