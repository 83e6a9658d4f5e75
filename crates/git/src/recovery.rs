//! The way back after a refusal. No step overwrites an edit that is stored nowhere else.

use git2::Oid;

use crate::{Error, Operation, Repo, Result};

/// Where a refused commit is kept, so that undoing it loses nothing.
const KEPT: &str = "refs/accord/refused";

/// What takes a work tree back to where it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undo {
    /// `git <command> --abort`
    Abort(&'static str),
    /// The index and the work tree hold the files of this commit.
    PutBack(Oid),
    /// A squash of `tip` is staged, and was refused as the commit `refused`.
    Unsquash { tip: Oid, refused: Oid },
    /// Only the user's own edits are amiss: `--autostash` holds them.
    Unstash,
}

impl Repo {
    /// `None` if the refused operation left everything as it was.
    pub fn undo_for(&self, operation: &Operation, refused: Option<Oid>) -> Result<Option<Undo>> {
        Ok(match (operation, refused) {
            (Operation::Merge, _) => Some(Undo::Abort("merge")),
            (Operation::Rebase(_), _) => Some(Undo::Abort("rebase")),
            (Operation::CherryPick, _) => Some(Undo::Abort("cherry-pick")),
            (Operation::Patch, _) => Some(Undo::Abort("am")),
            (Operation::Squash(commits), Some(refused)) => {
                Some(Undo::Unsquash { tip: commits.first().copied().unwrap_or(refused), refused })
            }
            (Operation::FastForward | Operation::Other, Some(refused))
                if self.index_holds(refused)? =>
            {
                Some(Undo::PutBack(refused))
            }
            (Operation::FastForward, _) if self.resolve(["MERGE_AUTOSTASH"])?[0].is_some() => {
                Some(Undo::Unstash)
            }
            _ => None,
        })
    }

    /// The files that `commit` changes against HEAD.
    fn incoming(&self, commit: Oid) -> Result<Vec<String>> {
        self.git_records(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            &self.head_tree()?,
            &commit.to_string(),
        ])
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

    /// Whether git has already staged some of what `commit` brings.
    fn index_holds(&self, commit: Oid) -> Result<bool> {
        if self.work_tree().is_none() {
            return Ok(false);
        }
        let differing = self.git_records(&[
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            &commit.to_string(),
        ])?;
        let differing: std::collections::HashSet<String> = differing.into_iter().collect();
        Ok(self.incoming(commit)?.iter().any(|path| !differing.contains(path)))
    }

    /// Safe inside the hook that refuses a fast-forward, while git still holds its locks.
    pub fn undo(&self, undo: Undo) -> Result<()> {
        match undo {
            Undo::Abort(command) => self.git(&[command, "--abort"]).map(drop),
            Undo::PutBack(commit) => self.put_back(commit).and_then(|()| self.unstash()),
            Undo::Unstash => self.unstash(),
            Undo::Unsquash { tip, refused } => {
                // Undoing just the merge keeps whatever else the user had staged.
                let merged =
                    self.git(&["merge-tree", "--write-tree", "HEAD", &tip.to_string()]).ok();
                let merged = merged.and_then(|tree| self.parse_oid(&tree));
                if merged.is_none_or(|tree| self.put_back(tree).is_err()) {
                    self.put_back(refused)?;
                }
                self.unstash()?;
                for leftover in ["SQUASH_MSG", "MERGE_MSG"] {
                    // Absent is as good as removed.
                    let _ = std::fs::remove_file(self.git_dir().join(leftover));
                }
                Ok(())
            }
        }
    }

    /// Keeps `commit` reachable, and returns the ref's name.
    pub fn keep(&self, commit: Oid) -> Result<&'static str> {
        self.git(&["update-ref", "--create-reflog", KEPT, &commit.to_string()]).map(|_| KEPT)
    }

    /// A two-way merge from `incoming` to HEAD carries staged, unstaged and untracked work along,
    /// and stops rather than overwrite a later edit.
    fn put_back(&self, incoming: Oid) -> Result<()> {
        let (from, to) = (incoming.to_string(), self.head_tree()?);
        // A file that was merely touched would stop the merge.
        self.git_optional(&["update-index", "-q", "--refresh"])?;
        let Err(failure) = self.git(&["read-tree", "-m", "-u", &from, &to]) else { return Ok(()) };
        // A mixed reset changed only the index.
        let (on_disk, incoming) = (
            self.git_records(&["diff-index", "-z", "--name-only", "--diff-filter=D", &from])?,
            self.incoming(incoming)?,
        );
        let edited = self.git_records(&["diff", "-z", "--name-only", "--no-renames", &to])?;
        if incoming.iter().all(|path| !edited.contains(path) || on_disk.contains(path)) {
            return self.git(&["read-tree", "-m", "-i", &from, &to]).map(drop);
        }
        Err(Error::new(
            failure.message,
            "a file that came in was edited since; move it aside or `git restore` it, then try again",
        ))
    }

    /// Gives back what `--autostash` took. Plumbing only, since `git stash` would lock HEAD.
    fn unstash(&self) -> Result<()> {
        let [Some(stash)] = self.resolve(["MERGE_AUTOSTASH"])? else { return Ok(()) };
        let saved = stash.to_string();
        // First, or git would apply it again after the next commit.
        self.git(&["update-ref", "--no-deref", "-d", "MERGE_AUTOSTASH"])?;
        let restore = || {
            self.git_optional(&["update-index", "-q", "--refresh"])?;
            self.git(&["read-tree", "-m", "-u", &format!("{saved}^1"), &saved])?;
            self.git(&["read-tree", "-m", "-i", &saved, &format!("{saved}^2")])
        };
        restore().map(drop).map_err(|failure| {
            let _ = self.git(&["update-ref", "--no-deref", "MERGE_AUTOSTASH", &saved]);
            Error::new(
                failure.message,
                "your edits are safe; get them with `git merge --quit && git stash pop`",
            )
        })
    }
}
