//! Copying the remote's runs into this clone.

use std::fs::File;

use accord_engine::RunId;
use accord_formats::delivery::EngineKind;
use accord_git::Checkout;
use accord_project::agents::enclosing_run;
use accord_project::{Error, Project, Result, Warning};

use crate::local::{Journal, REFS, is_run_name, lock_file, unreachable, worktrees_folder};

/// Brings all shared runs up to date, and says which could not be. It needs neither Temporal nor a
/// worker, and does nothing under the local engine.
pub fn fetch_runs(project: &Project) -> Vec<Warning> {
    let engine = project.settings().map(|settings| settings.engine).unwrap_or_default();
    // An agent's sandbox would not let it write the copies.
    if engine.kind == EngineKind::Local || enclosing_run().is_some() {
        return Vec::new();
    }
    let fetched = lock(project).and_then(|_lock| fetch(project, &engine.remote));
    fetched.unwrap_or_else(|error| {
        let message = format!("runs are shown as this clone last saw them: {error}");
        vec![Warning::new(message, error.help)]
    })
}

/// Waits until no other process is adding shared runs to this clone.
pub(super) fn lock(project: &Project) -> Result<File> {
    lock_file(&project.state_dir().join("fetch.lock"))
}

/// The caller holds the [`lock`].
pub(super) fn fetch(project: &Project, remote: &str) -> Result<Vec<Warning>> {
    let git = Checkout::new(project.top()?);
    let fetch = || git.fetch_refs(remote, &format!("{REFS}/*"));
    // It fails if a command in this clone moves one of the refs at that moment.
    fetch().or_else(|_| fetch()).map_err(unreachable)?;
    let worktrees = worktrees_folder(project)?;
    let copy = |(name, tip): (String, String)| -> Result<()> {
        if !is_run_name(&name) {
            let help = format!("remove it: git push {remote} --delete {REFS}/{name}");
            return Err(Error::invalid(format!("the remote's {REFS}/{name} is no run"), help));
        }
        Journal::copy(project, RunId::new(name), &worktrees, remote, &tip).map(drop)
    };
    let tips = git.tips_in(REFS)?.into_iter();
    Ok(tips.filter_map(|tip| copy(tip).err()).map(Warning::from).collect())
}
