//! Warns that the gate is off, whichever command the user runs.

use accord_formats::config::CONFIG_FILE;
use accord_git::Repo;
use accord_git::hooks::{self, Hook, HookState};

use crate::agents::enclosing_run;
use crate::{Project, Result, Warning};

/// The git setting that is false in a clone whose user wants no hooks.
const WANTED: &str = "accord.hooks";
/// One of these is set in a CI job.
const CI: [&str; 6] =
    ["CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION"];

fn uses_accord(repo: &Repo) -> bool {
    repo.work_tree().is_some_and(|top| top.join(CONFIG_FILE).exists())
}

/// Whether the user has chosen to do without hooks in this clone.
pub(super) fn is_declined(repo: &Repo) -> Result<bool> {
    Ok(repo.bool_setting(WANTED)? == Some(false))
}

/// Forgets that choice.
pub(super) fn clear_declined(repo: &Repo) -> Result<()> {
    Ok(repo.set_local(WANTED, None)?)
}

/// Notes that the user left the hooks out on purpose, so that later commands do not warn of it.
pub fn decline_unless_installed(project: &Project) -> Result<()> {
    let repo = &project.repo;
    if uses_accord(repo) && !hooks::has_binary(repo) {
        repo.set_local(WANTED, Some("false"))?;
    }
    Ok(())
}

/// The warning that git does not run the hooks. `None` if it does, if they are not wanted here, or
/// if that cannot be told.
pub fn notice(project: &Project) -> Option<Warning> {
    let repo = &project.repo;
    let gap = uses_accord(repo).then(|| hooks::first_inactive(repo).ok())???;
    let is_run = enclosing_run().is_some()
        || repo.current_branch().ok()?.is_some_and(|name| name.starts_with("accord/"));
    let is_ci = CI.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    match gap.state {
        _ if is_run => None,
        HookState::Displaced(why) => {
            let route = if gap.hook == Hook::PrePush { "pushes" } else { "merges" };
            Some(Warning::new(
                format!(
                    "the gate is off for {route}: git does not run the {} hook, as {why}",
                    gap.hook
                ),
                "run `accord hooks install`",
            ))
        }
        _ if is_ci || is_declined(repo).ok()? => None,
        _ => Some(Warning::new(
            "the gate is off: this clone does not have accord's git hooks",
            format!("run `accord hooks install`, or `git config {WANTED} false` to do without"),
        )),
    }
}
