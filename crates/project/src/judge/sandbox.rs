//! The sandbox of a run, whose settings are those of the protected branch.

use std::path::Path;

use accord_formats::sandbox::SandboxMode;
use accord_prove::sandbox::{Sandbox, detect};

use super::gate;
use crate::workspace::sandbox;
use crate::{Project, Result, Warning};

/// The sandbox for agents and checks in `worktree`. `project` is the checkout that the run was
/// started in, which no agent can edit.
pub fn for_run(project: &Project, worktree: &Path) -> Result<Sandbox> {
    sandbox::for_checkout(&project.repo, &gate::policy(project)?.sandbox, worktree)
}

/// Fails if the settings require a sandbox and this system has none.
pub fn require(project: &Project) -> Result<()> {
    sandbox::mechanism(&gate::policy(project)?.sandbox).map(drop)
}

/// What a person should know about the sandbox when a run starts.
pub fn warnings(project: &Project) -> Result<Vec<Warning>> {
    let is_lacking =
        gate::policy(project)?.sandbox.mode == SandboxMode::Auto && detect()?.mechanism.is_none();
    let lacking = is_lacking.then(|| {
        let message = "this system has no sandbox, so agents and checks can write wherever you can";
        Warning::new(message, "`accord doctor` says why")
    });
    Ok(lacking.into_iter().chain(unmerged_settings(project)?).collect())
}

/// A warning if the work tree's `[sandbox]` is not the one that applies.
pub(crate) fn unmerged_settings(project: &Project) -> Result<Option<Warning>> {
    Ok((project.settings()?.sandbox != gate::policy(project)?.sandbox).then(|| {
        Warning::new(
            "`[sandbox]` in this accord.toml differs from the protected branch's, which applies",
            "to use yours, merge it first",
        )
    }))
}
