//! Writing trees that no commit has: the work tree as it stands, and what a merge would give.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;

use accord_formats::RepoPath;
use git2::Oid;

use crate::{Error, GitOptions, Repo, Result, git_in};

/// The mode of an entry that names an object of another repository.
const SUBMODULE: &str = "160000";
const SETTINGS: [&str; 3] =
    ["core.safecrlf=false", "core.ignoreStat=false", "core.hooksPath=/dev/null"];
const AUTHOR: [&str; 4] = ["-c", "user.name=accord", "-c", "user.email=accord@invalid"];

impl Repo {
    /// Writes the files on disk as a tree, without ignored files and nested repositories. The
    /// user's index is left alone. A commit has only a submodule's ID, so each uncommitted file of
    /// the submodule `lib` gets an entry below `lib (uncommitted)/`. The tree then differs from
    /// that of every commit.
    ///
    /// Where the repository is read-only, the tree can be read only through this value.
    pub fn write_work_tree(&self) -> Result<Oid> {
        let top = self.work_tree().unwrap_or(self.git_dir());
        let checkout = Checkout { top, git_dir: self.git_dir(), objects: None };
        self.written_id(&match checkout.write_tree() {
            Err(_) if self.objects.is_read_only() => {
                let objects = (self.objects.temporary_folder())
                    .map_err(|error| Error::io("write to", &std::env::temp_dir(), error))?;
                Checkout { objects: Some(&objects), ..checkout }.write_tree()?
            }
            written => written?,
        })
    }

    /// Whether git's folder cannot be written, as in a sandbox.
    pub fn is_read_only(&self) -> bool {
        self.objects.is_read_only()
    }

    /// Writes the index as a tree: the one that a commit made now would have.
    pub fn staged_tree(&self) -> Result<Oid> {
        self.written_id(&self.git(&["write-tree"])?)
    }

    fn written_id(&self, output: &str) -> Result<Oid> {
        let id = self.parse_oid(output);
        id.ok_or_else(|| Error::new("`git write-tree` named no tree", "run `git status`"))
    }

    /// A commit of `tree` that is on no branch, for a scratch checkout.
    pub fn commit_of_tree(&self, tree: Oid, parents: &[&str]) -> Result<Oid> {
        let tree = tree.to_string();
        let mut args = AUTHOR.to_vec();
        args.extend(["commit-tree", "--no-gpg-sign", "-m", "Trial", &tree]);
        args.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        self.written_id(&self.git(&args)?)
    }

    /// The tree that git's own merge of `incoming` into `onto` gives, and the files in conflict.
    /// `None` if git cannot merge them.
    pub fn trial_merge(&self, onto: Oid, incoming: &[Oid]) -> Result<Option<(Oid, Vec<RepoPath>)>> {
        let mut ours = onto.to_string();
        let mut tree = None;
        let mut conflicts = Vec::new();
        for (done, theirs) in incoming.iter().map(Oid::to_string).enumerate() {
            let merge = [
                "merge-tree",
                "--write-tree",
                "--name-only",
                "--no-messages",
                "-z",
                &ours,
                &theirs,
            ];
            let answer = self.git_answer(&merge)?.unwrap_or_default();
            let mut records = answer.split('\0').filter(|record| !record.is_empty());
            let Some(merged) = records.next().and_then(|hex| self.parse_oid(hex)) else {
                return Ok(None);
            };
            conflicts.extend(records.map(RepoPath::listed));
            tree = Some(merged);
            if done + 1 < incoming.len() {
                ours = self.commit_of_tree(merged, &[&ours, &theirs])?.to_string();
            }
        }
        Ok(tree.map(|tree| (tree, conflicts)))
    }
}

/// A work tree, or a submodule of one.
struct Checkout<'a> {
    top: &'a Path,
    git_dir: &'a Path,
    /// Where new objects go, if not into the repository.
    objects: Option<&'a Path>,
}

impl Checkout<'_> {
    fn git(&self, options: GitOptions<'_>, args: &[&str]) -> Result<String> {
        let own = ["--git-dir".as_ref(), self.git_dir.as_os_str(), "--work-tree=.".as_ref()];
        let args = Vec::from_iter(own.into_iter().chain(args.iter().map(OsStr::new)));
        let options = GitOptions { objects: self.objects, ..options };
        git_in(self.top, GitOptions { with_hooks: true, settings: &SETTINGS, ..options }, &args)
    }

    fn write_tree(&self) -> Result<String> {
        let own = self.git_dir.join("index");
        let failed = |error| Error::io("copy", &own, error);
        let folder = tempfile::tempdir().map_err(failed)?;
        let index = folder.path().join("index");
        // The copy spares git hashing every file. Its time tells git which entries to distrust.
        if let Ok(written) = fs::metadata(&own).and_then(|found| found.modified()) {
            fs::copy(&own, &index).map_err(failed)?;
            let copy = File::options().write(true).open(&index);
            copy.and_then(|copy| copy.set_modified(written)).map_err(failed)?;
        }
        let options = GitOptions { index: Some(&index), ..GitOptions::default() };
        let listing = self.git(options, &["ls-files", "-zvs", "--others", "--exclude-standard"])?;
        let mut nested = Vec::new();
        let mut flagged = String::new();
        let mut uncommitted = String::new();
        for (tag, rest) in listing.split('\0').filter_map(|record| record.split_once(' ')) {
            let (entry, path) = rest.split_once('\t').filter(|_| tag != "?").unwrap_or(("", rest));
            if let Some(folder) = path.strip_suffix('/') {
                nested.push(format!(":(top,exclude,literal){folder}"));
            } else if entry.starts_with(SUBMODULE) {
                uncommitted += &uncommitted_in(&self.top.join(path), path)?;
            }
            // Git takes an `assume-unchanged` or `skip-worktree` file as it is in the index. A
            // sparse checkout lacks some of the latter on purpose.
            let is_there = || self.top.join(path).symlink_metadata().is_ok();
            if tag == "h" || (matches!(tag, "S" | "s") && is_there()) {
                flagged += &format!("{entry}\t{path}\0");
            }
        }
        // An entry that is written anew has no flags and no times, so git reads its file.
        let add_entries = |input: &str| match input {
            "" => Ok(String::new()),
            _ => self.git(GitOptions { input, ..options }, &["update-index", "-z", "--index-info"]),
        };
        add_entries(&flagged)?;
        let mut add = vec!["add", "--all", "--sparse", "--", ":/"];
        add.extend(nested.iter().map(String::as_str));
        self.git(options, &add)?;
        add_entries(&uncommitted)?;
        self.git(options, &["write-tree"])
    }
}

/// Index entries for the files of the submodule in `top` that differ from its commit.
fn uncommitted_in(top: &Path, name: &str) -> Result<String> {
    if !top.join(".git").exists() {
        return Ok(String::new());
    }
    let git_dir = git_in(top, GitOptions::default(), &["rev-parse", "--absolute-git-dir"])?;
    let own = Checkout { top, git_dir: Path::new(&git_dir), objects: None };
    let tree = own.write_tree()?;
    let diff = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "HEAD", &tree];
    let entry = |pair: &[&str]| {
        let [change, path] = pair else { return None };
        // A deleted file has no ID of its own.
        let id = change.split(' ').skip(2).take(2).filter(|id| id.contains(|c| c != '0')).last()?;
        Some(format!("{SUBMODULE} {id}\t{name} (uncommitted)/{path}\0"))
    };
    let changes = own.git(GitOptions::default(), &diff)?;
    Ok(Vec::from_iter(changes.split('\0')).chunks(2).filter_map(entry).collect())
}
