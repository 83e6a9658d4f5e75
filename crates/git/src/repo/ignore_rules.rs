//! Asking git which files it ignores.

use accord_formats::RepoPath;

use crate::{Repo, Result};

impl Repo {
    /// The ignored files of the work tree. A folder that is ignored as a whole is listed once.
    pub fn ignored_entries(&self) -> Result<Vec<RepoPath>> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let all = self.git_records(&[&list[..], &["--full-name", ":/"]].concat())?.into_iter();
        Ok(all.map(|path| RepoPath::listed(path.trim_end_matches('/'))).collect())
    }

    /// The untracked files at or below `paths` that git ignores.
    pub fn ignored_files(&self, paths: &[&RepoPath]) -> Result<Vec<RepoPath>> {
        let mut args = vec![
            "--literal-pathspecs",
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
        ];
        args.extend(paths.iter().map(|path| path.as_str()));
        Ok(self.git_records(&args)?.into_iter().map(RepoPath::listed).collect())
    }

    /// Those of `paths` that the ignore rules match, whether or not they are tracked.
    pub(crate) fn ignored_among(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        // With the dot, a name that starts with a colon is no pathspec magic.
        let input: String = paths.iter().map(|path| format!("./{}\0", path.as_str())).collect();
        let args = ["check-ignore", "--no-index", "-z", "--stdin"];
        let output = self.run_git(&args, input.as_bytes())?;
        let listing = String::from_utf8_lossy(&output.stdout);
        Ok(listing
            .split('\0')
            .filter_map(|path| path.strip_prefix("./"))
            .map(RepoPath::listed)
            .collect())
    }

    /// Whether git would ignore a new file at `path`.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        Ok(self.git_optional(&["check-ignore", "-q", "--no-index", "--", path])?.is_some())
    }

    /// The text of `.git/info/exclude`: the ignore rules that only this clone has.
    pub fn private_ignore_rules(&self) -> String {
        std::fs::read_to_string(self.common_dir().join("info/exclude")).unwrap_or_default()
    }
}
