//! `doctor`: checks that this clone is set up for the gate, and says how to fix what is not.

mod diagnosis;
mod hooks;
mod programs;
mod sandbox;
mod settings;

pub use diagnosis::{Diagnosis, Health, Topic};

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
        all.extend(programs::agents(project, &config)?);
        all.extend(sandbox::examine(project)?);
    }
    Ok(all)
}
