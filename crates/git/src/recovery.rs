//! The way back after a refusal. No step overwrites an edit that is stored nowhere else.

use std::collections::BTreeSet;

use git2::Oid;

use crate::{Error, Operation, Repo, Result};

/// Where a refused commit is kept, so that undoing it loses nothing.
const KEPT: &str = "refs/accord/refused";

/// What takes a work tree back to where it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undo {
    /// `git <command> --abort`
    Abort(&'static str),
    /// Ends a rebase that git cannot abort, and goes back to this branch.
    LeaveRebase(String),
    /// The index and the work tree hold the files of this commit.
    PutBack(Oid),
    /// Only the index holds the files of this commit.
    Unstage(Oid),
    /// A squash is staged. `merged` is the tree that it made, if there was no conflict; `refused`
    /// also has whatever else the user had staged.
    Unsquash { merged: Option<Oid>, refused: Oid },
    /// Only the user's own edits are amiss: `--autostash` holds them.
    Unstash,
}

/// How far git has got with the files that a commit changes against HEAD.
pub(crate) struct Arrival {
    is_any_staged: bool,
    pub(crate) is_all_staged: bool,
    /// All are staged, and none is on disk.
    pub(crate) is_only_staged: bool,
}

impl Repo {
    /// `None` if the refused operation left everything as it was.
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
            (Operation::MixedReset, Some(refused)) if self.arrival(refused)?.is_any_staged => {
                Some(Undo::Unstage(refused))
            }
            (Operation::FastForward | Operation::Other, Some(refused))
                if self.arrival(refused)?.is_any_staged =>
            {
                Some(Undo::PutBack(refused))
            }
            (Operation::FastForward, _) if self.resolve(["MERGE_AUTOSTASH"])?[0].is_some() => {
                Some(Undo::Unstash)
            }
            _ => None,
        })
    }

    /// The paths that `git diff` lists, whatever the user's settings for it.
    fn differing(&self, sides: &[&str]) -> Result<BTreeSet<String>> {
        let diff = ["-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only"];
        let plain = ["--no-renames", "--no-relative", "--ignore-submodules=dirty"];
        Ok(self.git_records(&[&diff, &plain[..], sides, &["--"]].concat())?.into_iter().collect())
    }

    /// HEAD, or the empty tree on a branch with no commit.
    fn head_tree(&self) -> Result<String> {
        match self.resolve(["HEAD"])? {
            [Some(head)] => Ok(head.to_string()),
            [None] => {
                Ok(Oid::hash_object_ext(git2::ObjectType::Tree, b"", self.format)?.to_string())
            }
        }
    }

    pub(crate) fn arrival(&self, commit: Oid) -> Result<Arrival> {
        let head = self.head_tree()?;
        let commit = commit.to_string();
        let incoming = self.differing(&[&head, &commit])?;
        let unstaged = self.differing(&["--cached", &commit])?;
        let is_any_staged = !incoming.is_subset(&unstaged);
        let is_all_staged = is_any_staged && incoming.is_disjoint(&unstaged);
        let mut is_only_staged = false;
        if let Some(top) = self.work_tree().filter(|_| is_all_staged) {
            let unwritten = self.differing(&[&commit])?;
            let removed = self.differing(&["--diff-filter=D", &head, &commit])?;
            is_only_staged = incoming.iter().all(|path| {
                unwritten.contains(path) || (removed.contains(path) && top.join(path).is_file())
            });
        }
        Ok(Arrival { is_any_staged, is_all_staged, is_only_staged })
    }

    /// The tree that a commit made now would have.
    pub fn staged_tree(&self) -> Result<Oid> {
        self.written_tree(&self.git(&["write-tree"])?)
    }

    pub(crate) fn written_tree(&self, answer: &str) -> Result<Oid> {
        let tree = self.parse_oid(answer);
        tree.ok_or_else(|| Error::new("`git write-tree` named no tree", "run `git status`"))
    }

    /// The files edited since `refused`, a commit or a tree, whose edits `undo` would discard.
    pub fn edits_at_risk(&self, undo: &Undo, refused: Oid) -> Result<Vec<String>> {
        let Undo::Abort(command) = undo else { return Ok(Vec::new()) };
        let mut edited = self.differing(&[&refused.to_string()])?;
        // A rebase is aborted by a hard reset; the others spare files with nothing staged.
        if *command != "rebase" {
            edited = &edited & &self.differing(&["--cached", &self.head_tree()?])?;
        }
        Ok(edited.into_iter().collect())
    }

    /// Safe inside the hook that refuses a fast-forward, while git still holds its locks.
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
            Error::new(failure.message, help)
        })
    }

    /// Drops the message and the marks of a squash, pick or revert that has been undone, which
    /// git would attach to the next commit.
    pub fn forget_pending_commit(&self) -> Result<()> {
        self.git(&["cherry-pick", "--quit"]).map(drop)
    }

    /// Keeps `commit` reachable, and returns the ref's name.
    pub fn keep(&self, commit: Oid) -> Result<&'static str> {
        self.git(&["update-ref", "--create-reflog", KEPT, &commit.to_string()]).map(|_| KEPT)
    }

    /// A two-way merge from `incoming` to HEAD carries staged, unstaged and untracked work along,
    /// and stops rather than overwrite a later edit.
    fn put_back(&self, incoming: Oid) -> Result<()> {
        let from = incoming.to_string();
        let to = self.head_tree()?;
        // A refused `commit -a` has rolled the index back to before it staged the last edits.
        let behind =
            &self.differing(&["--cached", &from])? & &self.differing(&["--cached", &to])?;
        if !behind.is_empty() {
            let conflicted = self.differing(&["--cached", "--diff-filter=U", &to])?;
            let touched = &self.differing(&[&from, &to])? | &conflicted;
            let committed = &touched - &self.differing(&[&from])?;
            let paths: String =
                (&behind & &committed).iter().map(|path| format!("{path}\0")).collect();
            let stage = ["update-index", "--add", "--remove", "-z", "--stdin"];
            self.git_bytes(&stage, Some(paths.as_bytes()))?;
        }
        // A file that was merely touched would stop the merge.
        self.git_optional(&["update-index", "-q", "--unmerged", "--refresh"])?;
        self.git(&["read-tree", "-m", "-u", &from, &to]).map(drop).map_err(|failure| {
            Error::new(
                failure.message,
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
            Error::new(failure.message, help)
        })?;
        // Git would apply it again after the next commit. Last, since no other ref has the edits.
        self.git(&["update-ref", "--no-deref", "-d", "MERGE_AUTOSTASH"]).map(drop)
    }
}
