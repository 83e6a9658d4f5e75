//! Where the gate gets test results from.

use accord_formats::{Digest, RepoPath};

use super::required_test::RequiredTest;
use super::strength::TestStrength;
use super::test_run::TestRun;
use crate::documents::ReadError;

/// The test results that the gate is given.
#[derive(Clone, Copy)]
pub enum Proof<'a> {
    /// None can be had, as on a server.
    Unchecked,
    /// Results from earlier. They are looked at only under `require_proof`.
    Receipts(&'a dyn TestRuns),
    /// Results from just now. They count whatever the policy says.
    Fresh(&'a dyn TestRuns),
}

/// A store of test results.
pub trait TestRuns: Sync {
    /// The result for the judged content, or why there is none.
    fn result_of(&self, required: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError>;

    /// Whether it notices a wrong version, if that was tried for the criterion with this digest.
    fn strength_of(
        &self,
        required: &RequiredTest,
        criterion: &Digest,
    ) -> Result<Option<TestStrength>, ReadError> {
        let strength = self.result_of(required)?.ok().and_then(|run| run.strength).map(|it| *it);
        Ok(strength.filter(|strength| strength.is_for(criterion)))
    }

    /// How much landed evidence these results can answer for.
    fn landed_scope(&self) -> Result<LandedScope, ReadError>;
}

/// Why a test or check has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotRun {
    /// It has never been run here.
    Never,
    /// It was run, but on content that differs in this file.
    Stale(RepoPath),
}

/// Which landed evidence must still pass after a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LandedScope {
    /// That of the specs and tasks whose files the change touches.
    Touched,
    /// That, and whatever is known to fail on this very code.
    Failing,
    /// All whose result the change could alter, since it is run anyway.
    Affected,
}
