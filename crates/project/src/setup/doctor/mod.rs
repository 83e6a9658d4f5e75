//! `doctor`: whether this clone is set up so that the gate works, and how to mend it if not.

mod hooks;
mod programs;
mod settings;

use serde::Serialize;

use crate::{Project, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Config,
    Hooks,
    HookBinary,
    Documents,
    Tests,
    Signing,
    Agents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    /// Work would go ungated, or honest work would be refused.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub topic: Topic,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
}

impl Topic {
    fn fine(self, message: impl Into<String>) -> Diagnosis {
        Diagnosis { topic: self, status: Health::Ok, message: message.into(), fix: None }
    }

    fn ails(self, status: Health, message: impl Into<String>, fix: impl Into<String>) -> Diagnosis {
        Diagnosis { topic: self, status, message: message.into(), fix: Some(fix.into()) }
    }

    /// `faults`, or the word that there are none.
    fn unless(self, faults: Vec<Diagnosis>, fine: impl Into<String>) -> Vec<Diagnosis> {
        if faults.is_empty() { vec![self.fine(fine)] } else { faults }
    }
}

/// Changes nothing, and runs no command of the repository's and no agent.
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
    }
    Ok(all)
}
