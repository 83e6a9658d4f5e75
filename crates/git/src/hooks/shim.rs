//! The text of a shim, and the branch patterns that its filter reads.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Hook;
use crate::{Repo, Result, write_atomically};

const MARK: &str = "# accord-hook ";
/// How every shim that runs the gate ends.
pub(super) const LAST_LINE: &[u8] = b"\nexit 0\n";

/// The files of `hooks/`, which the root package embeds.
pub struct Scripts {
    pub common: &'static str,
    pub pre_merge_commit: &'static str,
    pub pre_push: &'static str,
    pub reference_transaction: &'static str,
    pub pre_receive: &'static str,
    pub forward: &'static str,
    pub managed: &'static str,
}

pub(super) struct Shim<'a> {
    pub(super) scripts: &'a Scripts,
    pub(super) protected: &'a [String],
}

/// How a shim finds accord's state. Never by a fixed path, so that a repository can be moved.
pub(super) const BESIDE_HOOKS: &str = "${0%/*}/../accord";
pub(super) const BY_ASKING_GIT: &str = "$(git rev-parse --git-common-dir)/accord";

impl Shim<'_> {
    /// `state` and `previous` are shell words.
    pub(super) fn render(&self, hook: Hook, state: &str, previous: &str) -> Vec<u8> {
        let body = match hook {
            Hook::PreMergeCommit => self.scripts.pre_merge_commit,
            Hook::PrePush => self.scripts.pre_push,
            Hook::ReferenceTransaction => self.scripts.reference_transaction,
            Hook::PreReceive => self.scripts.pre_receive,
        };
        let patterns: Vec<String> =
            filter_patterns(self.protected).map(|pattern| quoted(&pattern)).collect();
        let filled = (self.scripts.common.replace("@HOOK@", hook.name()).replace("@STATE@", state))
            .replace("@PROTECTED@", &patterns.join(" "))
            .replace("@PREVIOUS@", previous);
        (filled + body).into_bytes()
    }
}

/// One shell word that stands for exactly `text`.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The start of a hook, which is enough to tell whose it is. A hook may be a large program.
pub(super) fn opening(path: &Path) -> String {
    let mut start = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(8192).read_to_end(&mut start));
    String::from_utf8_lossy(&start).into_owned()
}

pub(super) fn is_ours(path: &Path) -> bool {
    opening(path).lines().nth(1).is_some_and(|line| line.starts_with(MARK))
}

/// Whether `path` is a shim that runs the gate, and not one that only forwards.
pub(super) fn is_gate(path: &Path) -> bool {
    is_ours(path) && opening(path).contains("\nhook=")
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

/// The patterns of protected branches, as last seen.
pub fn recorded_patterns(repo: &Repo) -> Vec<String> {
    fs::read_to_string(patterns_file(repo)).unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn record_patterns(repo: &Repo, globs: &[String]) -> Result<()> {
    let patterns: Vec<String> = filter_patterns(globs).collect();
    if patterns == recorded_patterns(repo) {
        return Ok(());
    }
    let lines: String = patterns.iter().map(|pattern| format!("{pattern}\n")).collect();
    write_atomically(&patterns_file(repo), lines.as_bytes())
}
