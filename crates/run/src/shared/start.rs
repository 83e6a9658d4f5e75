//! Starting a shared run.

use std::fs::File;

use accord_engine::{Goal, Settings, Start};
use accord_git::Checkout;
use accord_project::judge::gate;
use accord_project::{Error, Project, Result};

use super::{documents, fetch, temporal};
use crate::local::{Journal, create_run};
use crate::trust;

/// What a new run needs in order to be shared.
pub(crate) struct Sharing {
    remote: String,
    /// The commit with its documents.
    documents: String,
    _lock: File,
}

impl Sharing {
    /// Finds all that would keep workers from doing the run, and fetches the other runs.
    pub(crate) fn prepare(
        project: &Project,
        goal: &Goal,
        settings: &Settings,
        base: &str,
    ) -> Result<Self> {
        let remote = project.settings()?.engine.remote;
        let git = Checkout::new(project.top()?);
        let branch = gate::trunk_of(project, base)?;
        let tracked = branch.map(|name| git.read_ref(&format!("refs/remotes/{remote}/{name}")));
        let trunk = tracked.transpose()?.flatten().ok_or_else(|| {
            Error::invalid(
                format!(
                    "workers start from the protected branch, and the remote `{remote}` has none"
                ),
                "push it there, or name another `remote` under `[engine]` in accord.toml",
            )
        })?;
        if trust::with_protected_commands(project, settings.agent.clone())? != settings.agent {
            return Err(trust::not_protected("the commands under `[agent]` in this accord.toml"));
        }
        trust::require_protected_checks(project, goal, &trunk)?;
        let documents = documents::commit(project, goal, &trunk)?;
        // A run can wait for a worker, but nothing would remember it if Temporal were not told.
        temporal::workers(project)?;
        let _lock = fetch::lock(project)?;
        fetch::fetch(project, &remote)?;
        Ok(Self { remote, documents, _lock })
    }

    /// Pushes the run's start. `None` if someone else has just taken its ID.
    pub(crate) fn publish(&self, mut journal: Journal, start: Start) -> Result<Option<Journal>> {
        let mirror = journal.share(&self.remote, &self.documents)?;
        match create_run(&journal, start) {
            Ok(()) => Ok(Some(journal)),
            Err(_) if mirror.is_outdated() => Ok(None),
            Err(error) => {
                let _ = std::fs::remove_dir_all(&journal.folder);
                Err(error)
            }
        }
    }
}
