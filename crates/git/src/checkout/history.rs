//! Reading commits, and comparing them.

use super::command::Checkout;
use crate::Result;
use crate::command::GitOptions;

/// What happened to a file between two commits.
#[derive(Clone, Copy)]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// Its content or mode has changed.
    Modified,
    /// Anything but a deletion.
    NotDeleted,
}

/// One commit of a log.
pub struct LogEntry {
    /// The commit's ID.
    pub id: String,
    /// The committer's e-mail address.
    pub committer_email: String,
    /// The whole message.
    pub message: String,
}

impl Checkout<'_> {
    /// The text of the file `path` in `commit`, ending in one line end. `None` if it is not there.
    pub fn file_at(self, commit: &str, path: &str) -> Option<String> {
        Some(self.git(&["cat-file", "blob", &format!("{commit}:{path}")]).ok()? + "\n")
    }

    /// The files that `commit` has below `folder`.
    pub fn files_at(self, commit: &str, folder: &str) -> Result<Vec<String>> {
        self.git_records(&["ls-tree", "-rz", "--name-only", commit, "--", folder])
    }

    /// The files in which two commits or trees differ.
    pub fn changed_between(self, from: &str, to: &str) -> Result<Vec<String>> {
        self.git_records(&["diff-tree", "-r", "--name-only", "-z", from, to, "--"])
    }

    /// The files that have a change of this `kind` between two commits or trees.
    pub fn changes_of_kind(self, kind: ChangeKind, from: &str, to: &str) -> Result<Vec<String>> {
        let filter = match kind {
            ChangeKind::Added => "--diff-filter=A",
            ChangeKind::Modified => "--diff-filter=M",
            ChangeKind::NotDeleted => "--diff-filter=d",
        };
        self.git_records(&["diff-tree", "-r", "--name-only", filter, "-z", from, to, "--"])
    }

    /// The unified diff between two commits, with renames found.
    pub fn diff(self, from: &str, to: &str, binary_as_text: bool) -> Result<String> {
        let mut args = vec!["diff-tree", "-p", "-M"];
        args.extend(binary_as_text.then_some("--text").into_iter().chain([from, to]));
        let options = GitOptions { settings: &["core.quotePath=false"], ..GitOptions::default() };
        let text = self.git_with(options, &args)?;
        Ok(if text.is_empty() { text } else { text + "\n" })
    }

    /// Whether `ancestor` is `commit` or in its history.
    pub fn contains(self, commit: &str, ancestor: &str) -> Result<bool> {
        Ok(self.git(&["rev-list", "-1", ancestor, "--not", commit, "--"])?.is_empty())
    }

    /// The latest commit that two commits share. It fails if they share none.
    pub fn merge_base(self, one: &str, other: &str) -> Result<String> {
        self.git(&["merge-base", one, other])
    }

    /// The commit that the history of `HEAD` begins with. `None` in a shallow clone.
    pub fn first_commit(self) -> Result<Option<String>> {
        if self.git(&["rev-parse", "--is-shallow-repository"])? == "true" {
            return Ok(None);
        }
        self.git(&["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]).map(Some)
    }

    /// The first-parent commits of `HEAD` that `commit` does not have, the oldest first.
    pub fn commits_since(self, commit: &str) -> Result<Vec<LogEntry>> {
        let range = format!("{commit}..HEAD");
        let log = ["log", "--no-show-signature", "--first-parent", "--reverse", "-z"];
        let records =
            self.git_records(&[&log[..], &["--format=%H %ce %B", &range, "--"]].concat())?;
        let entry = |record: &String| {
            let mut fields = record.splitn(3, ' ').map(str::to_owned);
            let id = fields.next()?;
            let committer_email = fields.next()?;
            Some(LogEntry { id, committer_email, message: fields.next()? })
        };
        Ok(records.iter().filter_map(entry).collect())
    }

    /// A line for each of the last `count` commits whose message has `text`, in any letter case.
    pub fn search_log(self, text: &str, count: usize) -> Result<Vec<String>> {
        let count = format!("-{count}");
        let grep = format!("--grep={text}");
        let log = self.git(&["log", &count, "-F", "-i", &grep, "--format=%h %as %an: %s"])?;
        Ok(log.lines().map(str::to_owned).collect())
    }

    /// Whether the file on disk at `path` is a version that `from..to` adds or replaces.
    pub fn is_version_between(self, path: &str, from: &str, to: &str) -> Result<bool> {
        let wanted = format!("--find-object={}", self.git(&["hash-object", "--", path])?);
        let range = format!("{from}..{to}");
        Ok(!self.git(&["log", "-1", "--format=%H", &wanted, &range, "--", path])?.is_empty())
    }
}
