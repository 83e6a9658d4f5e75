//! The results of one run of `prove`, and the gate's view of them.

use std::collections::BTreeMap;

use accord_formats::{Digest, RepoPath};
use accord_gate::{ClaimedBy, LandedScope, NotRun, ReadError, RequiredTest, Target, TestRun};
use accord_prove::TestResults;

/// The results of one run.
#[derive(Default)]
pub(super) struct Results {
    pub(super) test_runs: TestResults,
    /// The results of the base's version of each landed test that the change edits, by that
    /// version's digest.
    pub(super) old: BTreeMap<(Target, Digest), TestRun>,
    /// What was not run, each with the edited script that it would have started.
    pub(super) held: BTreeMap<Target, RepoPath>,
    /// Whether landed evidence fails that did not fail on the base.
    pub(super) breaks_landed: bool,
}

/// Answers the gate's questions from [`Results`]. The scope says how much landed evidence it should
/// ask for.
pub(super) struct FreshResults<'a>(pub(super) &'a Results, pub(super) LandedScope);

impl accord_gate::TestRuns for FreshResults<'_> {
    fn result_of(&self, required: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError> {
        let test_run = match &required.claimed_by {
            ClaimedBy::Replaced(version) => {
                self.0.old.get(&(required.target.clone(), version.digest.clone()))
            }
            _ => self.0.test_runs.get(&required.target),
        };
        Ok(test_run.cloned().ok_or(NotRun::Never))
    }

    fn landed_scope(&self) -> Result<LandedScope, ReadError> {
        Ok(self.1)
    }
}
