//! Who takes a role, and whether their program can be started.

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::delivery::{self, Backend};
use accord_project::Result;

use super::{cli, command};

#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub(crate) backend: Backend,
    /// The line for sh, or the path of the back end's program.
    pub(crate) program: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) allowed_tools: Vec<String>,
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
