//! Finding a run's folders again after the repository was moved, renamed or copied.
//!
//! The journal has them as absolute paths, and so do the two files by which git links a worktree
//! to its repository.

use std::fs;
use std::path::{Component, Path, PathBuf};

use accord_git::write_atomically;
use accord_project::Project;

use crate::engine::{Goal, Start};
use crate::start::default_worktrees_folder;

/// Where the folders of a run are now.
#[derive(Clone, Debug)]
pub(crate) struct Moved {
    checkout: PathBuf,
    worktree: PathBuf,
}

impl Moved {
    /// `None` if all is where the journal says. Otherwise git's links are mended too.
    pub(crate) fn find(project: &Project, start: &Start) -> Option<Self> {
        let state = project.state_dir();
        let here = project.top().ok()?;
        let common = state.parent()?;
        let is_ours = |folder: &Path| {
            let git_dir = git_dir_of(folder).and_then(|git_dir| git_dir.canonicalize().ok());
            git_dir.is_some_and(|it| it == common || it.starts_with(common.join("worktrees")))
        };
        let has_checkout = is_ours(&start.checkout);
        if has_checkout && (is_ours(&start.worktree) || git_dir_of(&start.worktree).is_none()) {
            return None;
        }
        // The command may have been given in the run's own worktree, which is no user's checkout.
        let main = common.parent().filter(|main| is_ours(main));
        let is_inside = here.file_name() == start.worktree.file_name();
        let checkout =
            if has_checkout { &start.checkout } else { main.filter(|_| is_inside).unwrap_or(here) };
        // Left where it was, or taken along with the checkout.
        let left = normalized(&start.worktree);
        let taken = rebased(&start.worktree, &start.checkout, checkout);
        let fresh = default_worktrees_folder(project, main.unwrap_or(checkout)).join(&start.run.0);
        let is_cut_off = |folder: &Path| git_dir_of(folder).is_some_and(|it| !it.exists());
        let places = [&left, &taken, &fresh];
        let found =
            places.iter().find(|it| is_ours(it)).or(places.iter().find(|it| is_cut_off(it)));
        let worktree = match found {
            Some(found) => found,
            None if git_dir_of(&taken).is_none() => &taken,
            // This repository is a copy. It gets a worktree of its own, and the original keeps its.
            None => &fresh,
        };
        let moved = Self { checkout: checkout.to_owned(), worktree: worktree.to_path_buf() };
        moved.mend_links(common, [worktree, &left]);
        Some(moved)
    }

    /// Not `git worktree repair`, which would take the original's other worktrees for a copy.
    /// If a link cannot be written, the next git command in the worktree says what is wrong.
    fn mend_links(&self, common: &Path, known_as: [&Path; 2]) -> Option<()> {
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

    pub(crate) fn apply_to(&self, start: &mut Start) {
        let old = std::mem::replace(&mut start.checkout, self.checkout.clone());
        start.worktree.clone_from(&self.worktree);
        if let Goal::File(brief) = &mut start.goal {
            brief.file = rebased(&brief.file, &old, &self.checkout);
        }
        for program in start.settings.agent.programs.values_mut() {
            *program = rebased(Path::new(program), &old, &self.checkout).display().to_string();
        }
    }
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

fn rebased(path: &Path, old: &Path, new: &Path) -> PathBuf {
    path.strip_prefix(old).map_or_else(|_| path.to_owned(), |rest| normalized(&new.join(rest)))
}

/// Without `..`, which cannot be followed out of a folder that is gone.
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
