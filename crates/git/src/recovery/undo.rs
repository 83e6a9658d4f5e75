//! Undoing a git command that a hook has refused. No step overwrites an edit that is stored nowhere
//! else.

use git2::Oid;

use super::operation::Operation;
use crate::{Repo, Result};

/// Where a refused commit is kept, so that undoing it loses nothing.
const REFUSED_REF: &str = "refs/accord/refused";

/// How to take a work tree back to where it was before a refused command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undo {
    /// Runs `git <command> --abort`.
    Abort(&'static str),
    /// Ends a rebase that git cannot abort, and goes back to this branch.
    LeaveRebase(String),
    /// Takes the files of this commit out of the index and the work tree.
    PutBack(Oid),
    /// Takes the files of this commit out of the index, which alone has them.
    Unstage(Oid),
    /// Takes a staged `git merge --squash` out of the index and the work tree.
    Unsquash {
        /// The tree that the squash made, if there was no conflict.
        merged: Option<Oid>,
        /// The refused commit, which also has whatever else the user had staged.
        refused: Oid,
    },
    /// Only gives back the user's own edits, which `--autostash` took.
    Unstash,
}

impl Undo {
    /// The command that a user could type to the same effect.
    pub fn command_line(&self) -> String {
        match self {
            Self::Abort(command) => format!("git {command} --abort"),
            Self::LeaveRebase(branch) => format!("git rebase --quit && git switch {branch}"),
            Self::PutBack(files)
            | Self::Unsquash { merged: Some(files), .. }
            | Self::Unsquash { refused: files, .. } => {
                format!("git read-tree -mu {files:.12} HEAD")
            }
            Self::Unstage(commit) => format!("git read-tree -mi {commit:.12} HEAD"),
            Self::Unstash => "git merge --quit && git stash pop".into(),
        }
    }
}

impl Repo {
    /// How to undo `operation`, which was making the commit `refused`. `None` if it changed
    /// nothing.
    pub fn undo_for(&self, operation: &Operation, refused: Option<Oid>) -> Result<Option<Undo>> {
        Ok(match (operation, refused) {
            (Operation::Merge, _) => Some(Undo::Abort("merge")),
            (Operation::Rebase(_), _) => Some(Undo::Abort("rebase")),
            (Operation::RebaseByPatches(branch), _) => Some(Undo::LeaveRebase(branch.clone())),
            (Operation::CherryPick, _) => Some(Undo::Abort("cherry-pick")),
            (Operation::Patch, _) => Some(Undo::Abort("am")),
            (Operation::Squash(commits), Some(refused)) => {
                let merged = commits.first().and_then(|tip| {
                    let tree = self.git(&["merge-tree", "--write-tree", "HEAD", &tip.to_string()]);
                    self.parse_oid(&tree.ok()?)
                });
                Some(Undo::Unsquash { merged, refused })
            }
            (Operation::MixedReset, Some(refused))
                if self.progress_towards(refused)?.is_any_staged =>
            {
                Some(Undo::Unstage(refused))
            }
            (Operation::FastForward | Operation::Other, Some(refused))
                if self.progress_towards(refused)?.is_any_staged =>
            {
                Some(Undo::PutBack(refused))
            }
            (Operation::FastForward, _) if self.resolve(["MERGE_AUTOSTASH"])?[0].is_some() => {
                Some(Undo::Unstash)
            }
            _ => None,
        })
    }

    /// The files edited since `refused`, a commit or a tree, whose edits `undo` would discard.
    pub fn edits_at_risk(&self, undo: &Undo, refused: Oid) -> Result<Vec<String>> {
        let Undo::Abort(command) = undo else { return Ok(Vec::new()) };
        let mut edited = self.diff_names(&[&refused.to_string()])?;
        // A rebase is aborted by a hard reset; the others spare files with nothing staged.
        if *command != "rebase" {
            edited = &edited & &self.diff_names(&["--cached", &self.head_tree()?])?;
        }
        Ok(edited.into_iter().collect())
    }

    /// Carries out `undo`. This is safe inside the hook that refuses a fast-forward, while git
    /// still holds its locks.
    pub fn undo(&self, undo: &Undo) -> Result<()> {
        match *undo {
            Undo::Abort(command) => self.git(&[command, "--abort"]).map(drop),
            Undo::LeaveRebase(ref branch) => self.leave_rebase(branch),
            Undo::PutBack(commit) => self.put_back(commit).and_then(|()| self.unstash()),
            Undo::Unstage(commit) => self
                .git(&["read-tree", "-m", "-i", &commit.to_string(), &self.head_tree()?])
                .map(drop),
            Undo::Unstash => self.unstash(),
            Undo::Unsquash { merged, refused } => {
                if merged.is_none_or(|tree| self.put_back(tree).is_err()) {
                    self.put_back(refused)?;
                }
                self.unstash()
            }
        }
    }

    fn leave_rebase(&self, branch: &str) -> Result<()> {
        let leave = || self.git(&["rebase", "--quit"]).and_then(|_| self.git(&["switch", branch]));
        let Ok(stash) = std::fs::read_to_string(self.git_dir().join("rebase-apply/autostash"))
        else {
            return leave().map(drop);
        };
        let stash = stash.trim();
        let restore = || {
            leave()?;
            // Git quits even where it cannot store the edits, and the top stash is then another.
            let is_stored = self.resolve(["refs/stash"])?[0] == self.parse_oid(stash);
            self.git(&if is_stored { ["stash", "pop", "-q"] } else { ["stash", "apply", stash] })
        };
        restore().map(drop).map_err(|failure| {
            let help = format!("`git switch {branch} && git stash apply {stash}` gets your edits");
            failure.with_help(help)
        })
    }

    /// Drops the message and the marks of a squash, pick or revert that has been undone, which
    /// git would attach to the next commit.
    pub fn forget_pending_commit(&self) -> Result<()> {
        self.git(&["cherry-pick", "--quit"]).map(drop)
    }

    /// Points a ref at `commit`, so that git does not prune it. Returns the ref's name.
    pub fn keep_refused_commit(&self, commit: Oid) -> Result<&'static str> {
        self.git(&["update-ref", "--create-reflog", REFUSED_REF, &commit.to_string()])
            .map(|_| REFUSED_REF)
    }

    /// Takes the files of `incoming` out again, by a two-way merge from it to HEAD. That keeps
    /// staged, unstaged and untracked work, and stops rather than overwrite a later edit.
    fn put_back(&self, incoming: Oid) -> Result<()> {
        let from = incoming.to_string();
        let to = self.head_tree()?;
        // A refused `commit -a` has rolled the index back to before it staged the last edits.
        let behind =
            &self.diff_names(&["--cached", &from])? & &self.diff_names(&["--cached", &to])?;
        if !behind.is_empty() {
            let conflicted = self.diff_names(&["--cached", "--diff-filter=U", &to])?;
            let touched = &self.diff_names(&[&from, &to])? | &conflicted;
            let committed = &touched - &self.diff_names(&[&from])?;
            let paths: String =
                (&behind & &committed).iter().map(|path| format!("{path}\0")).collect();
            let stage = ["update-index", "--add", "--remove", "-z", "--stdin"];
            self.git_bytes(&stage, paths.as_bytes())?;
        }
        // A file that was merely touched would stop the merge.
        self.git_optional(&["update-index", "-q", "--unmerged", "--refresh"])?;
        self.git(&["read-tree", "-m", "-u", &from, &to]).map(drop).map_err(|failure| {
            failure.with_help(
                "a file that came in was edited since; copy it aside and `git restore` it, then \
                 try again",
            )
        })
    }

    /// Gives back what `--autostash` took. Plumbing only, since `git stash` would lock HEAD.
    fn unstash(&self) -> Result<()> {
        let [Some(stash)] = self.resolve(["MERGE_AUTOSTASH"])? else { return Ok(()) };
        let saved = stash.to_string();
        let restore = || {
            self.git_optional(&["update-index", "-q", "--refresh"])?;
            self.git(&["read-tree", "-m", "-u", &format!("{saved}^1"), &saved])?;
            self.git(&["read-tree", "-m", "-i", &saved, &format!("{saved}^2")])
        };
        restore().map_err(|failure| {
            let help = "your edits are safe; get them with `git merge --quit && git stash pop`";
            failure.with_help(help)
        })?;
        // Git would apply it again after the next commit. Last, since no other ref has the edits.
        self.git(&["update-ref", "--no-deref", "-d", "MERGE_AUTOSTASH"]).map(drop)
    }
}
