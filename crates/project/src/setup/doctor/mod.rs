//! `doctor`: checks that this clone is set up for the gate, and says how to fix what is not.

mod diagnosis;
mod hooks;
mod programs;
mod sandbox;
mod settings;

pub use diagnosis::{Diagnosis, Health, Topic};

use accord_formats::delivery::Agent;

use crate::{Project, Result};

/// Runs every check. It changes nothing, and starts no agent and none of the repository's commands.
pub fn examine(project: &Project) -> Result<Vec<Diagnosis>> {
    if project.repo.work_tree().is_none() {
        return hooks::examine(project);
    }
    let (mut all, config) = settings::examine(project)?;
    all.extend(hooks::examine(project)?);
    if let Some(config) = config {
        all.extend(settings::documents(project, &config)?);
        all.extend(programs::runners(project, &config)?);
        all.extend(programs::signing(project, &config)?);
        // Most people never have accord drive an agent, and need none.
        let has_runs =
            config.agent != Agent::default() || project.state_dir().join("runs").exists();
        let for_runs = programs::agents(project, &config)?.into_iter();
        all.extend(for_runs.filter(|found| has_runs || found.status == Health::Ok));
        all.extend(sandbox::examine(project)?);
    }
    Ok(all)
}
