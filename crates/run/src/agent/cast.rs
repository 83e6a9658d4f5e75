//! Who takes a role, and whether their program can be started.

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::delivery::{self, Backend, Role};
use accord_project::inspect::bundle;
use accord_project::{Project, Result};

use super::routing::{self, Pick};
use super::{cli, command};
use crate::engine::Goal;

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub(crate) backend: Backend,
    /// The line for sh, or the path of the back end's program.
    pub(crate) program: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) allowed_tools: Vec<String>,
}

/// The agents that a run will call, as far as that is known before it starts.
pub(crate) fn required_agents(
    project: &Project,
    goal: &Goal,
    all: &delivery::Agent,
) -> Result<Vec<Agent>> {
    let roles = [Role::Builder, Role::Reviewer, Role::Planner, Role::TestWriter, Role::Architect];
    let (roles, spec) = match goal {
        Goal::File(_) => (&roles[..2], None),
        Goal::Spec { spec } => (&roles[..4], bundle::find(project, spec.as_str())?.spec),
        Goal::Task { .. } => (&roles[..], None),
    };
    let routes = spec.map(|spec| spec.parsed.routing).unwrap_or_default();
    let extra = routing::extra_reviewers(&routes).into_iter().map(|one| (Role::Reviewer, one.pick));
    let parts = roles.iter().map(|role| (*role, routing::pick(&routes, *role))).chain(extra);
    Ok(parts.map(|(role, pick)| agent_for(all, role, pick)).collect())
}

/// The settings' agent, then the role's, then what the spec picks.
pub(crate) fn agent_for(all: &delivery::Agent, role: Role, pick: Pick) -> Agent {
    let own = all.roles.get(&role).cloned().unwrap_or_default();
    let backend = pick.backend.or(own.backend).unwrap_or(all.backend);
    // A model's name means nothing to another back end.
    let configured = (own.model.filter(|_| backend == own.backend.unwrap_or(all.backend)))
        .or(all.model.clone().filter(|_| backend == all.backend));
    let program = if backend == Backend::Command {
        own.command.or(all.command.clone())
    } else {
        all.programs.get(&backend).cloned()
    };
    Agent {
        backend,
        program,
        model: pick.model.or(configured),
        allowed_tools: all.allowed_tools.clone(),
    }
}

/// Fails unless the program of each of `agents` can be started.
pub(crate) fn ensure_present(agents: Vec<Agent>, folder: &Path) -> Result<()> {
    let mut seen = BTreeSet::new();
    for agent in
        agents.into_iter().filter(|agent| seen.insert((agent.backend, agent.program.clone())))
    {
        match agent.backend {
            Backend::Command => command::line(&agent).map(drop)?,
            _ => cli::version(&agent, folder).map(drop)?,
        }
    }
    Ok(())
}

/// A relative path is meant from the user's checkout, and agents start in another.
pub(crate) fn anchor_programs(settings: &mut delivery::Agent, top: &Path) {
    for program in
        settings.programs.values_mut().filter(|path| path.contains(std::path::is_separator))
    {
        *program = top.join(&program).display().to_string();
    }
}
