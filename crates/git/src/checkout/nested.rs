//! Repositories inside a checkout: submodules, and those that are there by accident.
//!
//! Project generators run `git init` in the folder that they make. Git would record such a folder
//! as a link to a commit that exists nowhere else, or fail if it has none. Unless `.gitmodules`
//! makes it a submodule, its files are staged like any others.

use std::collections::BTreeSet;

use super::command::{Checkout, nul_terminated};
use crate::Result;
use crate::command::GitOptions;

/// The mode that git gives a link to another repository's commit.
const LINK_MODE: &str = "160000";

impl Checkout<'_> {
    /// Does `git add -A`, with the files of nested repositories. A link that `commit` has stays a
    /// link.
    pub(super) fn stage_all(self, commit: &str) -> Result<()> {
        let mut opened = BTreeSet::new();
        // A repository within one of them shows only once that one is opened.
        loop {
            let mut nested = self.undeclared_repositories(commit)?;
            nested.retain(|folder| opened.insert(folder.clone()));
            if nested.is_empty() {
                return self.git(&["add", "-A"]).map(drop);
            }
            // Git looks into any folder in which it tracks a file. `add` drops this one again.
            let blob = self.git(&["hash-object", "-w", "--stdin"])?;
            let entry = |folder: &String| format!("100644 {blob}\t{folder}/.accord-no-such-file");
            let input = nul_terminated(&nested.iter().map(entry).collect::<Vec<_>>());
            let command = ["update-index", "--add", "--replace", "-z", "--index-info"];
            self.git_with(GitOptions { input: &input, ..GitOptions::default() }, &command)?;
        }
    }

    /// The nested repositories that are no submodules: untracked, or added as links since `commit`.
    fn undeclared_repositories(self, commit: &str) -> Result<Vec<String>> {
        let untracked = self.untracked_files()?;
        let staged = self.git_records(&["diff-index", "--cached", "-z", commit, "--"])?;
        let links = staged.chunks_exact(2).filter_map(|change| {
            let mut modes = change[0].trim_start_matches(':').split(' ');
            (modes.next()? != LINK_MODE && modes.next()? == LINK_MODE).then_some(change[1].as_str())
        });
        let folders = untracked.iter().filter_map(|path| path.strip_suffix('/')).chain(links);
        let mut nested: Vec<String> = folders.map(str::to_owned).collect();
        if !nested.is_empty() {
            let declared = self.submodules()?;
            nested.retain(|folder| !declared.contains(folder));
        }
        Ok(nested)
    }

    /// The paths that `.gitmodules` names.
    fn submodules(self) -> Result<Vec<String>> {
        if !self.path(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let command = ["config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$"];
        let output =
            self.git_with(GitOptions { may_say_no: true, ..GitOptions::default() }, &command)?;
        let paths = output.split('\0').filter_map(|entry| entry.split_once('\n'));
        Ok(paths.map(|(_, path)| path.trim_end_matches('/').to_owned()).collect())
    }

    /// The submodules that hold work which a commit of this checkout cannot carry: edited files,
    /// or commits that no remote has.
    pub fn submodules_with_work(self) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for path in self.submodules()? {
            if !self.git(&["ls-files", "-s", "--", &path])?.starts_with(LINK_MODE) {
                continue;
            }
            let folder = self.path(&path);
            let inner = Checkout::new(&folder);
            let has_work = if folder.join(".git").exists() {
                let unpushed = ["rev-list", "-1", "HEAD", "--not", "--remotes", "--tags", "--"];
                // A recorded commit is fetched by its ID, and need not be on a branch either.
                let last_move = || inner.git(&["log", "-g", "-1", "--format=%gs", "HEAD", "--"]);
                !inner.git(&["status", "--porcelain", "-uno"])?.is_empty()
                    || (!inner.git(&unpushed)?.is_empty() && last_move()?.starts_with("commit"))
            } else {
                folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
            };
            found.extend(has_work.then_some(path));
        }
        Ok(found)
    }
}
