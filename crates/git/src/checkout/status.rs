//! Listing a checkout's files. Nothing here changes the index.

use super::command::Checkout;
use crate::Result;
use crate::command::GitOptions;

impl Checkout<'_> {
    /// The files that are staged, edited or untracked.
    pub fn uncommitted_files(self) -> Result<Vec<String>> {
        let entries =
            self.git_records(&["status", "--porcelain", "-z", "--no-renames", "-uall"])?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// The files in the index.
    pub fn tracked_files(self) -> Result<Vec<String>> {
        self.git_records(&["ls-files", "-z"])
    }

    /// Whether `path` is in the index.
    pub fn is_tracked(self, path: &str) -> Result<bool> {
        Ok(!self.git(&["ls-files", "--", path])?.is_empty())
    }

    /// The files that `git add` would add. A nested repository is listed as `FOLDER/`.
    pub fn untracked_files(self) -> Result<Vec<String>> {
        self.git_records(&["ls-files", "-z", "-o", "--exclude-standard"])
    }

    /// The files that are tracked or that `git add` would add.
    pub fn unignored_files(self) -> Result<Vec<String>> {
        self.git_records(&["ls-files", "-z", "-co", "--exclude-standard"])
    }

    /// The files in `folder` that are not tracked, whether or not they are ignored.
    pub fn untracked_files_in(self, folder: &str) -> Result<Vec<String>> {
        self.git_records(&["ls-files", "-z", "-o", "--", folder])
    }

    /// Each file or folder that an ignore rule matches. What is inside such a folder is not listed.
    pub fn ignored_paths(self) -> Result<Vec<String>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "-unormal", "--ignored=matching"];
        let entries = self.git_records(&status)?;
        let paths = entries.iter().filter_map(|entry| entry.strip_prefix("!! "));
        Ok(paths.map(|path| path.trim_end_matches('/').to_owned()).collect())
    }

    /// Those of `paths` that are on disk and ignored.
    pub fn ignored_files_among(self, paths: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let list = ["ls-files", "-z", "-o", "-i", "--exclude-standard", "--"];
        self.git_records(&[&list, paths].concat())
    }

    /// Those of `paths` that an ignore rule matches, whether or not they exist.
    pub fn check_ignore(self, paths: &[&str]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // With `./`, no name is taken for a pattern.
        let input: String = paths.iter().flat_map(|path| ["./", path, "\0"]).collect();
        let options = GitOptions { input: &input, may_say_no: true, ..GitOptions::default() };
        let command = ["--no-literal-pathspecs", "check-ignore", "-z", "--stdin"];
        let output = self.git_with(options, &command)?;
        let ignored = output.split('\0').filter_map(|path| path.strip_prefix("./"));
        Ok(ignored.map(str::to_owned).collect())
    }

    /// Whether a merge, a cherry-pick or a revert is under way.
    pub fn is_merging(self) -> Result<bool> {
        for name in ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"] {
            if self.git_path(name)?.exists() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
