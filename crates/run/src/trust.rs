//! Others write a shared run's journal, so its commands are taken from the protected branch.

use accord_engine::Goal;
use accord_formats::delivery::Agent;
use accord_git::Checkout;
use accord_project::judge::gate;
use accord_project::{Error, Project, Result};

use crate::goal_file;

/// `agent` with the programs and command lines of the protected branch in place of its own.
pub(crate) fn with_protected_commands(project: &Project, mut agent: Agent) -> Result<Agent> {
    let protected = gate::policy(project)?.agent;
    agent.command = protected.command;
    agent.programs = protected.programs;
    agent.roles.values_mut().for_each(|role| role.command = None);
    for (role, settings) in protected.roles.into_iter().filter(|(_, it)| it.command.is_some()) {
        agent.roles.entry(role).or_default().command = settings.command;
    }
    Ok(agent)
}

/// Refuses a goal file with a command that the protected branch lacks, both in its version of that
/// file and under `[checks]`. `trunk` is that branch's commit.
pub(crate) fn require_protected_checks(project: &Project, goal: &Goal, trunk: &str) -> Result<()> {
    let Some(file) = goal.file() else { return Ok(()) };
    let top = project.top()?;
    let path = goal_file::relative(file.path.as_ref(), top);
    let mut known =
        goal_file::commands_in(&Checkout::new(top).file_at(trunk, &path).unwrap_or_default());
    known.extend(gate::policy(project)?.checks.into_values().map(|check| check.command));
    match file.checks.iter().find(|check| !known.contains(&check.command)) {
        None => Ok(()),
        Some(check) => Err(not_protected(&format!("the check `{}` of {path}", check.name))),
    }
}

/// The refusal of `what`, a command that the protected branch lacks.
pub(crate) fn not_protected(what: &str) -> Error {
    Error::refused(
        format!("workers run only the commands of the protected branch, and it lacks {what}"),
        "merge that there and push it, then try again",
    )
}
