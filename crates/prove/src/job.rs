//! What a run of tests and checks is given.

use std::path::Path;
use std::time::Duration;

use accord_formats::config::Config;

use crate::sandbox::Sandbox;

/// Where tests and checks are run, and under which settings.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The top of the checkout whose code is run.
    pub root: &'a Path,
    /// The trusted settings. No command comes from anywhere else.
    pub policy: &'a Config,
    /// A report to read instead of running `proof.command`.
    pub junit: Option<&'a Path>,
    /// Where cargo builds, if not where it would by itself.
    pub target_dir: Option<&'a Path>,
    /// Cuts off tests and checks sooner than the settings would. Builds keep their time.
    pub time_limit: Option<Duration>,
    /// What confines each build, test and check.
    pub sandbox: &'a Sandbox,
    /// Takes a line at each step, and now and then during a long one.
    pub progress: &'a dyn Fn(&str),
}

impl Job<'_> {
    /// How long a test or check may take for which the settings allow `timeout`.
    pub(crate) fn limited(&self, timeout: Duration) -> Duration {
        self.time_limit.map_or(timeout, |limit| limit.min(timeout))
    }

    /// How long one command may take.
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.policy.proof.timeout.get().into())
    }
}
