//! The server's state, and what each request gets of it.

use std::path::PathBuf;

use accord_project::{Assets, Caller, Project, Result};
use accord_run::Journal;
use accord_run::inspect::{RunSnapshot, UnreadableRun};

use super::background::BackgroundRuns;
use super::guard::Guard;
use super::reply::{HttpError, Reply};
use super::templates::Templates;

/// How to set the server up.
pub struct Options {
    /// A folder in the repository to show.
    pub folder: PathBuf,
    /// The built-in hook scripts and templates.
    pub assets: &'static Assets,
    /// The name and text of each file of `templates/pages`. A repository cannot override them.
    pub pages: &'static [(&'static str, &'static str)],
    /// The port to listen on. 0 picks a free one.
    pub port: u16,
    /// The SSH key that signs decisions.
    pub key: Option<PathBuf>,
    /// Who makes the requests.
    pub caller: Caller,
}

/// What all requests share.
pub(super) struct App {
    pub(super) options: Options,
    pub(super) guard: Guard,
    pub(super) templates: Templates,
    pub(super) background: BackgroundRuns,
}

/// What one request works with, on a thread that may block.
pub(super) struct Context<'a> {
    pub(super) app: &'a App,
    /// Opened for each request, since branches and settings change while the server runs.
    pub(super) project: Project,
    /// The spec, task or run that the path names. Empty if it names none.
    pub(super) name: String,
}

impl Context<'_> {
    /// The run that the path names.
    pub(super) fn find_run(&self) -> Reply<RunSnapshot> {
        let journal = Journal::find(&self.project, &self.name).map_err(HttpError::bad_path)?;
        Ok(self.read_run(journal)?)
    }

    pub(super) fn read_run(&self, journal: Journal) -> Result<RunSnapshot> {
        let is_driven = self.app.background.is_driven(&journal);
        RunSnapshot::read(journal, is_driven)
    }

    /// Every run, the latest first.
    pub(super) fn runs(&self) -> Vec<Result<RunSnapshot, UnreadableRun>> {
        let mut runs = RunSnapshot::all(&self.project, |run| self.app.background.is_driven(run));
        runs.reverse();
        runs
    }
}
