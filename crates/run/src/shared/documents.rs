//! How a task's documents get from a person's checkout, where they need not be committed, to the
//! workers. They are in the first commit of the run's ref, and so in all later ones.

use accord_engine::Goal;
use accord_formats::RepoPath;
use accord_formats::decision::FOLDER;
use accord_git::Checkout;
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};

use crate::documents::paths_of;
use crate::steps::packet;

/// The file that names the protected branch's commit at the run's start.
const TRUNK_FILE: &str = ".accord/run/trunk";

/// A commit with the documents of `goal` and no other file. `trunk` is the protected branch's.
pub(super) fn commit(project: &Project, goal: &Goal, trunk: &str) -> Result<String> {
    let git = Checkout::new(project.top()?);
    let mut paths = Vec::new();
    if let Some(name) = goal.document() {
        let found = bundle::find(project, name)?;
        let needed: Vec<&str> = paths_of(&found).map(RepoPath::as_str).collect();
        if let Some(path) = git.ignored_files_among(&needed)?.first() {
            let message = format!("git ignores {path}, so it cannot reach the workers");
            return Err(Error::refused(message, "take it out of .gitignore"));
        }
        let related =
            packet::gather(project, &found)?.into_iter().filter(|it| it.version.is_some());
        paths.extend(related.map(|part| part.name));
        // An ignored file may be private.
        let ignored = git.ignored_files_among(&Vec::from_iter(paths.iter().map(String::as_str)))?;
        paths.retain(|path| !ignored.contains(path));
        paths.extend(needed.into_iter().map(str::to_owned));
    }
    let tree = git.tree_with(&git.empty_tree()?, &paths, None)?;
    let tree = git.tree_with_contents(&tree, &[(TRUNK_FILE, trunk.as_bytes())])?;
    Ok(git.commit_tree(&tree, &[trunk], "Keep the documents of a run")?)
}

/// Writes the documents in `journal`, a commit of the run's ref, into a checkout of the protected
/// branch. One that has changed on that branch since the start stays as it is there, so the run
/// notices a merged change as a local run notices an edit.
pub(super) fn restore(git: Checkout<'_>, journal: &str) -> Result<()> {
    let trunk = git.file_at(journal, TRUNK_FILE).unwrap_or_default();
    let trunk = git.read_ref(&format!("{}^{{commit}}", trunk.trim().trim_start_matches('-')))?;
    let merged = trunk.map(|then| git.changed_between(&then, "HEAD")).transpose()?;
    let merged = merged.unwrap_or_default();
    let mut paths = git.files_at(journal, ".")?;
    // Settings and scripts come only from the protected branch.
    paths.retain(|name| {
        let path = RepoPath::listed(name.as_str());
        (packet::is_text(&path) || path.is_within(&RepoPath::listed(FOLDER)))
            && !merged.contains(name)
    });
    Ok(git.restore(journal, &paths)?)
}
