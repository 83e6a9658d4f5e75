//! Test results, taken as values: cited evidence counts once it has run and passed.

use std::fmt;

use accord_formats::expectations::Wish;
use accord_formats::expectations::budget::Budget;
use accord_formats::spec::Evidence;
use accord_formats::{CriterionId, Digest, RepoPath, WishId};
use serde::{Deserialize, Serialize};

use crate::{GateInput, ReadError};

/// Something that can be run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// A test as its file defines it.
    Test {
        path: RepoPath,
        scope: Vec<String>,
        name: String,
    },
    Check(String),
}

impl Target {
    /// The file that defines a test.
    pub fn file(&self) -> Option<&RepoPath> {
        match self {
            Self::Test { path, .. } => Some(path),
            Self::Check(_) => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test { path, scope, name } => {
                write!(f, "{path}::")?;
                scope.iter().try_for_each(|outer| write!(f, "{outer}::"))?;
                f.write_str(name)
            }
            Self::Check(name) => write!(f, "check:{name}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    Failed,
    Ignored,
    /// Its file is built, and the test is not in the build.
    CompiledOut,
    /// No runner reported it.
    Absent,
    Ambiguous,
    TimedOut,
    /// The build failed, the runner did not start, or its report does not add up.
    Broken,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Ignored => "was ignored",
            Self::CompiledOut => "is compiled out",
            Self::Absent => "was not run by any runner",
            Self::Ambiguous => "fits several of the runner's tests",
            Self::TimedOut => "timed out",
            Self::Broken => "could not be run",
        })
    }
}

/// What came of running a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub outcome: Outcome,
    pub command: String,
    pub exit_code: Option<i32>,
    /// The end of what it printed, or why it did not run.
    pub output: String,
    /// Whether it also passed against the code at `base_sha`; `None` if that was not tried.
    pub passed_before: Option<bool>,
    /// How long the command took. Tests that ran together share one time.
    #[serde(default)]
    pub millis: u64,
    /// For landed evidence that failed: what running it again has shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
}

impl TestRun {
    /// Whether it tells of the code. A test that could not be run may only lack its runner.
    pub fn is_of_the_code(&self) -> bool {
        matches!(self.outcome, Outcome::Passed | Outcome::Failed | Outcome::TimedOut)
            || self.rerun == Some(Rerun::PassesOnBase)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rerun {
    PassesOnRetry,
    PassesOnBase,
    /// It goes wrong there in the same way.
    FailsOnBase,
}

pub trait TestRuns: Sync {
    /// `Err` if there is no result for the judged content.
    fn trial(&self, need: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError>;

    fn reach(&self) -> Result<LandedScope, ReadError>;
}

/// Which landed evidence a change is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LandedScope {
    /// That of the specs and tasks whose files it touches.
    Touched,
    /// Also what is known to fail on this very code.
    Failing,
    /// All whose result it could alter, since that is run anyway.
    Affected,
}

/// How a landed test that the change edits fares on the new code, as the base has it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OldTest {
    Passes,
    Fails,
    /// As after a rename in the code.
    DoesNotLoad,
    FailedBefore,
    /// Nothing passes where it was tried.
    Unknown,
}

impl OldTest {
    pub fn of(trial: &TestRun) -> Self {
        match (trial.outcome, trial.rerun) {
            (Outcome::Passed, _) => Self::Passes,
            (_, Some(Rerun::FailsOnBase)) => Self::FailedBefore,
            (Outcome::Failed | Outcome::TimedOut, Some(Rerun::PassesOnBase)) => Self::Fails,
            (_, Some(Rerun::PassesOnBase)) => Self::DoesNotLoad,
            _ => Self::Unknown,
        }
    }

    pub fn is_refused(self) -> bool {
        matches!(self, Self::Fails | Self::Unknown)
    }
}

impl fmt::Display for OldTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passes => "still passes",
            Self::Fails => "fails on the new code",
            Self::DoesNotLoad => "no longer builds or loads",
            Self::FailedBefore => "failed on the base too",
            Self::Unknown => "cannot be tried in a scratch checkout",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotRun {
    Never,
    /// There is a result, but for content that differs in this file.
    Stale(RepoPath),
}

#[derive(Clone, Copy)]
pub enum Proof<'a> {
    /// No results can be had, as on a server.
    Unchecked,
    /// Results from earlier, looked at only under `require_proof`.
    Receipts(&'a dyn TestRuns),
    /// Results from just now, which count whatever the policy.
    Fresh(&'a dyn TestRuns),
}

/// A target that the judged work rests on.
#[derive(Clone, Debug)]
pub struct RequiredTest {
    pub target: Target,
    pub owner: CitedBy,
    pub claim: ClaimedBy,
    /// The limit for the number that it prints.
    pub budget: Option<Budget>,
}

/// Who says that a target passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClaimedBy {
    /// Nobody yet: its criterion or wish is open.
    Open,
    /// The change.
    New,
    /// The protected branch.
    Landed,
    /// The protected branch, of a version that the change edits or drops.
    Replaced(OldVersion),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldVersion {
    pub digest: Digest,
    /// The change's own commit that has it, if a person allowed it there. Else the base has it.
    pub commit: Option<String>,
}

impl ClaimedBy {
    pub(crate) fn landed_if(has_landed: bool) -> Self {
        if has_landed { Self::Landed } else { Self::New }
    }
}

impl RequiredTest {
    pub(crate) fn of_wish(target: Target, task: &str, wish: &Wish, claim: ClaimedBy) -> Self {
        // Beside a check that gives the number, a test only has to pass.
        let has_check = wish.proof.iter().any(|item| matches!(item, Evidence::Check(_)));
        let measures = target.file().is_none() || !has_check;
        let budget = wish.stated_budget().and_then(Result::ok).filter(|_| measures);
        let owner = CitedBy::Wish { task: task.to_owned(), id: wish.id.clone() };
        Self { target, owner, claim, budget }
    }

    pub fn is_met_by(&self, trial: &TestRun) -> bool {
        let is_within =
            |budget: &Budget| budget.measure(&trial.output).is_ok_and(|it| it.is_within);
        trial.outcome == Outcome::Passed && self.budget.as_ref().is_none_or(is_within)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CitedBy {
    Criterion {
        spec: RepoPath,
        id: CriterionId,
        /// The change itself must make it pass: it was open before, and guards no old behaviour.
        is_new: bool,
    },
    Wish {
        task: String,
        id: WishId,
    },
}

impl CitedBy {
    pub fn is_criterion(&self, of_spec: &RepoPath, criterion: CriterionId) -> bool {
        matches!(self, Self::Criterion { spec, id, .. } if spec == of_spec && *id == criterion)
    }

    /// With its spec or task.
    pub fn in_full(&self) -> String {
        match self {
            Self::Criterion { spec, id, .. } => format!("{}/{id}", spec.stem()),
            Self::Wish { task, id } => format!("wish `{id}` of {task}"),
        }
    }

    /// Continues a help line, for a change that means to break what has landed.
    pub(crate) fn way_to_change(&self) -> String {
        match self {
            Self::Criterion { .. } => format!(
                "; if it is meant to change, give the new spec `supersedes: [{}]`",
                self.in_full()
            ),
            Self::Wish { task, id } => format!(
                "; if a person agrees to drop it, run `accord expect set {task} {id} deleted --reason …`"
            ),
        }
    }
}

impl fmt::Display for CitedBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Criterion { id, .. } => write!(f, "{id}"),
            Self::Wish { id, .. } => write!(f, "wish `{id}`"),
        }
    }
}

impl GateInput<'_> {
    pub(crate) fn trials(&self) -> Option<&dyn TestRuns> {
        match self.proof {
            Proof::Fresh(trials) => Some(trials),
            Proof::Receipts(trials) if self.policy.gate.require_proof => Some(trials),
            _ => None,
        }
    }
}
