//! Decisions that people make after a run's code is approved, and before it is delivered.

use accord_engine::{Event, State};
use accord_git::Checkout;
use accord_project::inspect::bundle;
use accord_project::{Project, Result};

use crate::local::Driver;

const SUBJECT: &str = "Record the decisions made after the run";

/// Adds to an approved result the decisions made since: those in its worktree, and those on its
/// spec or task that `project` has not committed. No other change comes along.
pub(super) fn add_to_result(project: &Project, driver: &Driver<'_>, state: State) -> Result<State> {
    let tree = driver.worktree(&state);
    let git = tree.git;
    if !git.exists() {
        return Ok(state);
    }
    let work = project.open_run_worktree(git.top())?;
    let uncommitted = Checkout::new(project.top()?).uncommitted_files()?;
    let own = state.start.goal.document().and_then(|name| bundle::find(project, name).ok());
    for path in own.into_iter().flat_map(|found| found.records) {
        if uncommitted.contains(&path.to_string())
            && work.read(&path)?.is_none()
            && let Some(text) = project.read(&path)?
        {
            work.write(&path, &text)?;
        }
    }
    let (records, edits): (Vec<String>, Vec<String>) =
        tree.changed_files()?.into_iter().partition(|path| tree.is_record(path));
    if records.is_empty() {
        return Ok(state);
    }
    let commit = if edits.is_empty() && git.contains("HEAD", tree.commit)? {
        tree.commit_all(SUBJECT)?
    } else {
        let with_records = git.tree_with(tree.commit, &records, None)?;
        let commit = git.commit_tree(&with_records, &[tree.commit], &tree.message(SUBJECT))?;
        if git.head()? == tree.commit {
            git.set_ref("HEAD", &commit)?;
        }
        commit
    };
    Ok(driver.record(&Event::LateDecisions { commit })?.at_rest())
}
