//! Making trees and commits without touching a checkout's files, index or branch.

use std::path::Path;

use accord_os::executable_bit;
use tempfile::TempDir;

use super::command::{Checkout, nul_terminated};
use crate::command::GitOptions;
use crate::disk::write_cache;
use crate::{Error, Result};

/// The result of a three-way merge.
pub struct Merged {
    /// The merged tree. It has git's markers wherever there is a conflict.
    pub tree: String,
    /// The files that have conflicts.
    pub conflicts: Vec<String>,
}

impl Checkout<'_> {
    /// The tree that has no files.
    pub fn empty_tree(self) -> Result<String> {
        self.git(&["hash-object", "-t", "tree", "-w", "--stdin"])
    }

    /// The tree of `start`, with `paths` as `source` has them, or else as they are on disk.
    pub fn tree_with(self, start: &str, paths: &[String], source: Option<&str>) -> Result<String> {
        self.with_index_of(start, |options| {
            match source {
                Some(source) => {
                    self.git_on_paths(paths, options.index, &["reset", "-q", source])?
                }
                None => self.stage_from_disk(paths, options)?,
            }
            self.git_with(options, &["write-tree"])
        })
    }

    /// The tree of `start`, with these contents at these paths. A file keeps its mode.
    pub fn tree_with_contents(self, start: &str, files: &[(&str, &[u8])]) -> Result<String> {
        let folder = temporary_folder()?;
        let mut input = String::new();
        for (number, (_, bytes)) in files.iter().enumerate() {
            let copy = folder.path().join(number.to_string());
            write_cache(&copy, bytes)?;
            input += &format!("{}\n", copy.display());
        }
        let store = ["hash-object", "-w", "--no-filters", "--stdin-paths"];
        let blobs = self.git_with(GitOptions { input: &input, ..GitOptions::default() }, &store)?;
        let entry = |(blob, (path, _)): (&str, &(&str, &[u8]))| {
            let mode = if executable_bit(&self.path(path)) == Some(true) { 755 } else { 644 };
            format!("100{mode} {blob}\t{path}\0")
        };
        let input: String = blobs.lines().zip(files).map(entry).collect();
        self.with_index_of(start, |options| {
            let stage = ["update-index", "--add", "--replace", "-z", "--index-info"];
            self.git_with(GitOptions { input: &input, ..options }, &stage)?;
            self.git_with(options, &["write-tree"])
        })
    }

    fn stage_from_disk(self, paths: &[String], options: GitOptions<'_>) -> Result<()> {
        let is_plain_folder = |path: &String| {
            let path = self.path(path);
            path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !path.join(".git").exists()
        };
        // Git refuses to look at a file that has become a folder.
        let (gone, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_plain_folder);
        for (paths, flags) in
            [(gone, &["--force-remove"][..]), (files, &["--add", "--remove", "--replace"])]
        {
            if !paths.is_empty() {
                let args = [&["update-index"], flags, &["-z", "--stdin"]].concat();
                self.git_with(GitOptions { input: &nul_terminated(&paths), ..options }, &args)?;
            }
        }
        Ok(())
    }

    /// Calls `work` with options that make git use a temporary index of `tree`.
    fn with_index_of<T>(
        self,
        tree: &str,
        work: impl FnOnce(GitOptions<'_>) -> Result<T>,
    ) -> Result<T> {
        let folder = temporary_folder()?;
        let index = folder.path().join("index");
        let settings = &["core.fsync=committed"];
        let options = GitOptions { index: Some(&index), settings, ..GitOptions::default() };
        self.git_with(options, &["read-tree", tree])?;
        work(options)
    }

    /// Writes `paths` of `tree` below `folder`, as a checkout would have them.
    pub fn export(self, tree: &str, paths: &[String], folder: &Path) -> Result<()> {
        let prefix = format!("--prefix={}/", folder.display());
        let input = nul_terminated(paths);
        let command = ["checkout-index", "-f", &prefix, "-z", "--stdin"];
        self.with_index_of(tree, |options| {
            self.git_with(GitOptions { input: &input, ..options }, &command)
        })
        .map(drop)
    }

    /// Makes a commit that is on no branch. `tree` may also name a commit, whose tree is taken.
    pub fn commit_tree(self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let tree = format!("{tree}^{{tree}}");
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        let args: Vec<&str> = ["commit-tree", &tree].into_iter().chain(parents).collect();
        self.git_with(GitOptions { input: &format!("{message}\n"), ..GitOptions::default() }, &args)
    }

    /// Merges two trees that come from `base`. Git 2.39 merges only commits, so each tree gets one.
    pub fn merge(self, base: &str, ours: &str, theirs: &str) -> Result<Merged> {
        let base = self.commit_tree(base, &[], "base")?;
        let ours = self.commit_tree(ours, &[&base], "ours")?;
        let theirs = self.commit_tree(theirs, &[&base], "theirs")?;
        let output = self.git_with(
            GitOptions { may_say_no: true, ..GitOptions::default() },
            &["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &ours, &theirs],
        )?;
        let mut fields = output.split_terminator('\0').map(str::to_owned);
        Ok(Merged { tree: fields.next().unwrap_or_default(), conflicts: fields.collect() })
    }
}

fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().map_err(|error| Error::io("make a folder in", &std::env::temp_dir(), error))
}
