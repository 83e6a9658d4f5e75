//! Which back end, program and model take a role.

use std::path::Path;

use accord_engine::Goal;
use accord_formats::delivery::{self, Backend, Role};
use accord_project::inspect::bundle;
use accord_project::{Project, Result};

use super::routing::{self, Pick};

/// The agent that takes a role.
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
    settings: &delivery::Agent,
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
    let top = project.top()?;
    Ok(parts.map(|(role, pick)| select(settings, role, pick, top)).collect())
}

/// The agent for `role`. The spec's `pick` comes first, then the role's settings, then the general
/// ones. A program's relative path starts at `top`, the top of the user's checkout.
pub(crate) fn select(settings: &delivery::Agent, role: Role, pick: Pick, top: &Path) -> Agent {
    let own = settings.roles.get(&role).cloned().unwrap_or_default();
    let backend = pick.backend.or(own.backend).unwrap_or(settings.backend);
    // A model's name means nothing to another back end.
    let configured = (own.model.filter(|_| backend == own.backend.unwrap_or(settings.backend)))
        .or(settings.model.clone().filter(|_| backend == settings.backend));
    let program = if backend == Backend::Command {
        own.command.or(settings.command.clone())
    } else {
        settings.programs.get(&backend).map(|program| {
            let is_path = program.contains(std::path::is_separator);
            if is_path { top.join(program).display().to_string() } else { program.clone() }
        })
    };
    Agent {
        backend,
        program,
        model: pick.model.or(configured),
        allowed_tools: settings.allowed_tools.clone(),
    }
}
