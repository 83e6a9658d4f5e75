//! A run's folders on this machine, and finding them again after the repository was moved or
//! copied.
//!
//! The journal has them as absolute paths, and so do the two files by which git links a worktree
//! to its repository.

use std::fs;
use std::path::{Component, Path, PathBuf};

use accord_engine::{Goal, RunId, Start};
use accord_formats::Digest;
use accord_git::write_atomically;
use accord_os::RealPath;
use accord_project::{Project, Result};
use serde::{Deserialize, Serialize};

/// Where a run's folders are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Location {
    /// The user's checkout, which the run reads and never writes.
    pub(super) checkout: PathBuf,
    pub(super) worktree: PathBuf,
    /// Where the journal says that the checkout is, if it has moved since.
    #[serde(skip)]
    moved_from: Option<PathBuf>,
}

impl Location {
    pub(super) fn new(checkout: PathBuf, worktree: PathBuf) -> Self {
        Self { checkout, worktree, moved_from: None }
    }

    /// Where the folders are now. If they have moved, git's links are repaired too.
    pub(super) fn follow_move(self, project: &Project, run: &RunId) -> Self {
        self.find_moved(project, run).unwrap_or(self)
    }

    /// `None` if all is where the journal says.
    fn find_moved(&self, project: &Project, run: &RunId) -> Option<Self> {
        let state = project.state_dir();
        let here = project.top().ok()?;
        let common = state.parent()?;
        let is_in_repository = |folder: &Path| {
            let git_dir = git_dir_of(folder).and_then(|git_dir| git_dir.real_path().ok());
            git_dir.is_some_and(|it| it == common || it.starts_with(common.join("worktrees")))
        };
        let has_checkout = is_in_repository(&self.checkout);
        if has_checkout
            && (is_in_repository(&self.worktree) || git_dir_of(&self.worktree).is_none())
        {
            return None;
        }
        // The command may have been given in the run's own worktree, which is no user's checkout.
        let main = common.parent().filter(|main| is_in_repository(main));
        let is_inside = here.file_name() == self.worktree.file_name();
        let checkout =
            if has_checkout { &self.checkout } else { main.filter(|_| is_inside).unwrap_or(here) };
        // The worktree was left where it was, or taken along with the checkout.
        let left = normalized(&self.worktree);
        let taken = rebased(&self.worktree, &self.checkout, checkout);
        let fresh = default_worktrees_folder(project, main.unwrap_or(checkout)).join(run.as_str());
        let has_broken_link = |folder: &Path| git_dir_of(folder).is_some_and(|it| !it.exists());
        let places = [&left, &taken, &fresh];
        let found = places
            .iter()
            .find(|it| is_in_repository(it))
            .or(places.iter().find(|it| has_broken_link(it)));
        let worktree = match found {
            Some(found) => found,
            None if git_dir_of(&taken).is_none() => &taken,
            // This repository is a copy. It gets a worktree of its own, and the original keeps its.
            None => &fresh,
        };
        let moved = Self {
            checkout: checkout.to_owned(),
            worktree: worktree.to_path_buf(),
            moved_from: Some(self.checkout.clone()),
        };
        moved.repair_links(common, [worktree, &left]);
        Some(moved)
    }

    /// Does what `git worktree repair` does, which in a copy would also take the original's other
    /// worktrees. If a link cannot be written, the next git command in the worktree says what is wrong.
    fn repair_links(&self, common: &Path, known_as: [&Path; 2]) -> Option<()> {
        let old_link = known_as.into_iter().find_map(git_dir_of);
        let name = old_link.as_deref().unwrap_or(&self.worktree).file_name()?;
        let entry = common.join("worktrees").join(name);
        let link = self.worktree.join(".git");
        let listed = fs::read_to_string(entry.join("gitdir")).ok()?;
        let listed = normalized(&entry.join(listed.trim_end()));
        // With another folder's name it is another worktree's entry.
        if listed.parent()?.file_name() != self.worktree.file_name() {
            return None;
        }
        if link.is_file() && git_dir_of(&self.worktree).is_some_and(|it| !it.exists()) {
            write_atomically(&link, format!("gitdir: {}\n", entry.display()).as_bytes()).ok()?;
        }
        if listed != link {
            let line = format!("{}\n", link.display());
            write_atomically(&entry.join("gitdir"), line.as_bytes()).ok()?;
        }
        Some(())
    }

    /// `start` with the full path of its goal file. An older journal has full paths, of programs
    /// too, and these follow a moved checkout.
    pub(super) fn resolve_paths(&self, mut start: Start) -> Start {
        let old = self.moved_from.as_ref().unwrap_or(&self.checkout);
        let follow = |path: &Path| rebased(path, old, &self.checkout).display().to_string();
        if let Goal::File(goal) = &mut start.goal {
            goal.path = follow(&old.join(&goal.path));
        }
        for program in start.settings.agent.programs.values_mut() {
            *program = follow(Path::new(program));
        }
        start
    }
}

/// Where this clone keeps the worktrees of runs.
pub(crate) fn worktrees_folder(project: &Project) -> Result<PathBuf> {
    let top = project.top()?;
    let chosen = project.settings()?.agent.worktrees.map(|folder| top.join(folder));
    Ok(chosen.unwrap_or_else(|| default_worktrees_folder(project, top)))
}

/// Where worktrees go unless the settings say otherwise. It is outside the repository: cargo would
/// take a folder inside for part of the user's workspace, and agents refuse to write below `.git`.
fn default_worktrees_folder(project: &Project, top: &Path) -> PathBuf {
    let state =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let state = state
        .or_else(|| Some(std::env::home_dir()?.join(".local").join("state")))
        .unwrap_or_else(std::env::temp_dir);
    let unique = Digest::of([project.state_dir().as_os_str().as_encoded_bytes()]).cut(8);
    state
        .join("accord")
        .join("worktrees")
        .join(format!("{}-{unique}", top.file_name().unwrap_or_default().display()))
}

/// What the `.git` of `folder` is or names. `None` if it has none.
fn git_dir_of(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    if dot_git.is_dir() {
        return Some(dot_git);
    }
    let text = fs::read_to_string(dot_git).ok()?;
    Some(folder.join(text.strip_prefix("gitdir: ")?.trim_end()))
}

/// `path` below `new`, if it was below `old`.
fn rebased(path: &Path, old: &Path, new: &Path) -> PathBuf {
    path.strip_prefix(old).map_or_else(|_| path.to_owned(), |rest| normalized(&new.join(rest)))
}

/// `path` without `..`, which cannot be followed out of a folder that is gone.
fn normalized(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut so_far, part| {
        if part == Component::ParentDir {
            so_far.pop();
        } else {
            so_far.push(part);
        }
        so_far
    })
}
