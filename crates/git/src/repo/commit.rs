//! Adding a commit to a branch that need not be checked out.

use std::fs;
use std::path::Path;

use accord_formats::RepoPath;
use git2::Oid;

use super::branch::Branch;
use crate::command::text_of;
use crate::{Error, Repo, Result};

impl Repo {
    /// Makes a commit on top of `parent` that writes `files`. No ref, index or work tree changes.
    pub fn commit_files(
        &self,
        parent: Oid,
        files: &[(RepoPath, String)],
        message: &str,
    ) -> Result<Oid> {
        let mut tree = self.tree_of(parent)?.to_string();
        for (path, content) in files {
            let blob = self.write_object(&["hash-object", "-w", "--stdin"], content.as_bytes())?;
            tree = self.tree_with(Some(&tree), path.as_str(), &blob)?;
        }
        let id = self
            .write_object(&["commit-tree", &tree, "-p", &parent.to_string()], message.as_bytes())?;
        self.parse_oid(&id)
            .ok_or_else(|| Error::new(format!("git made no commit: {id}"), "run `git fsck`"))
    }

    /// Runs a git command that stores `input` as an object, and returns the object's ID.
    fn write_object(&self, args: &[&str], input: &[u8]) -> Result<String> {
        Ok(text_of(&self.git_bytes(args, input)?))
    }

    /// Writes a copy of `tree` that has `blob` at `path`, and returns its ID.
    fn tree_with(&self, tree: Option<&str>, path: &str, blob: &str) -> Result<String> {
        let (name, below) =
            path.split_once('/').map_or((path, None), |(name, below)| (name, Some(below)));
        let listing = tree.map(|id| self.git_bytes(&["ls-tree", "-z", "--full-tree", id], b""));
        let listing = listing.transpose()?.unwrap_or_default();
        let mut entries = Vec::new();
        let mut old = String::new();
        for entry in listing.split_inclusive(|byte| *byte == 0) {
            match String::from_utf8_lossy(entry).trim_end_matches('\0').split_once('\t') {
                Some((head, found)) if found == name => head.clone_into(&mut old),
                _ => entries.extend_from_slice(entry),
            }
        }
        let folder = |id, below| -> Result<String> {
            Ok(format!("040000 tree {}", self.tree_with(id, below, blob)?))
        };
        let new = match (&old.split_whitespace().collect::<Vec<_>>()[..], below) {
            ([], None) => format!("100644 blob {blob}"),
            ([mode @ ("100644" | "100755"), ..], None) => format!("{mode} blob {blob}"),
            ([], Some(below)) => folder(None, below)?,
            ([_, "tree", id], Some(below)) => folder(Some(*id), below)?,
            _ => {
                let message = format!("on that branch, `{name}` stands in the way of {path}");
                let help = "accord writes only to plain files and folders of the repository";
                return Err(Error::new(message, help));
            }
        };
        entries.extend(format!("{new}\t{name}\0").bytes());
        self.write_object(&["mktree", "-z", "--missing"], &entries)
    }

    /// Moves the local branch of that name to `new`, unless it has moved since it was read. It is
    /// created if only a remote has it. A work tree that has it checked out follows, and keeps its
    /// own edits.
    pub fn advance(&self, branch: &Branch, new: Oid, reason: &str) -> Result<()> {
        let name = &branch.name;
        let new = new.to_string();
        let full = format!("refs/heads/{name}");
        if self.is_being_rebased(&full) {
            let message = format!("{name} is in the middle of a rebase");
            return Err(Error::new(message, "finish or abort the rebase, and try again"));
        }
        let Some(old) = self.local_branch(name)?.map(|local| local.tip.to_string()) else {
            self.git(&["update-ref", "-m", reason, &full, &new, ""])?;
            // It fails for a remote that is no longer set up, which leaves nothing to track.
            let upstream = format!("--set-upstream-to=refs/remotes/{}", branch.label());
            let _ = self.git(&["branch", &upstream, "--", name]);
            return Ok(());
        };
        let mut moved = Vec::new();
        let mut attempt = || -> Result<()> {
            for folder in self.checkouts_of(&full)? {
                self.move_checkout(&folder, &old, &new).map_err(|error| {
                    Error::new(
                        format!("{name} is checked out in {folder}, where {}", error.message),
                        "commit or stash the edits there, or decide there without --branch",
                    )
                    .caused_by(error)
                })?;
                moved.push(folder);
            }
            self.git(&["update-ref", "-m", reason, &full, &new, &old]).map(drop)
        };
        let result = attempt();
        if result.is_err() {
            moved.iter().for_each(|folder| drop(self.move_checkout(folder, &new, &old)));
        }
        result
    }

    /// Updates the index and files of the work tree in `folder` from one commit to another.
    fn move_checkout(&self, folder: &str, from: &str, to: &str) -> Result<()> {
        self.git_optional(&["-C", folder, "update-index", "-q", "--refresh"])?;
        let added = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", from, to];
        let file = |path: &str| Path::new(folder).join(path);
        let mut new = self.git_records(&added)?;
        new.retain(|path| file(path).symlink_metadata().is_err());
        // On a full disk git leaves new files cut short, or in the index alone.
        self.git(&["-C", folder, "read-tree", "-m", "-u", from, to])
            .inspect_err(|_| new.iter().for_each(|path| drop(fs::remove_file(file(path)))))?;
        for path in new.iter().filter(|path| !file(path).exists()) {
            // It fails for what a sparse checkout leaves out.
            let _ = self.git(&["-C", folder, "checkout-index", "-u", "--", path]);
        }
        Ok(())
    }

    /// The work trees that have the ref `full` checked out.
    fn checkouts_of(&self, full: &str) -> Result<Vec<String>> {
        let mut folders = Vec::new();
        let mut folder = String::new();
        for record in self.git_records(&["worktree", "list", "--porcelain", "-z"])? {
            match record.split_once(' ') {
                Some(("worktree", path)) => path.clone_into(&mut folder),
                Some(("branch", name)) if name == full => folders.push(folder.clone()),
                _ => {}
            }
        }
        folders.retain(|folder| Path::new(folder).join(".git").exists());
        Ok(folders)
    }

    /// Whether any work tree is rebasing the ref `full`. Git lists that work tree as detached, and
    /// the rebase could not finish if the branch moved.
    fn is_being_rebased(&self, full: &str) -> bool {
        let linked = fs::read_dir(self.common_dir().join("worktrees")).into_iter().flatten();
        let git_dirs = linked.flatten().map(|entry| entry.path());
        git_dirs
            .chain([self.common_dir().to_owned()])
            .flat_map(|dir| ["rebase-merge", "rebase-apply"].map(|kind| dir.join(kind)))
            .filter_map(|state| fs::read_to_string(state.join("head-name")).ok())
            .any(|name| name.trim() == full)
    }
}
