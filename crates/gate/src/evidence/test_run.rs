//! What can be run, and what came of running it. Receipts store these types.

use std::fmt;

use accord_formats::RepoPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::strength::TestStrength;

/// A test or check that can be run.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// A test, as its file defines it.
    Test {
        /// The file that defines it.
        path: RepoPath,
        /// The modules, classes or suites around it, outermost first.
        scope: Vec<String>,
        /// Its own name.
        name: String,
    },
    /// A check of `accord.toml`, by its name.
    Check(String),
    /// A test that no finder sees, by the runner's own name for it. Only a result shows that it
    /// exists.
    Case {
        /// The file that it is from; none for `junit:NAME`.
        path: Option<RepoPath>,
        /// Its name as it is cited.
        name: String,
    },
}

impl Target {
    /// The file that defines a test. A check has none, nor has `junit:NAME`.
    pub fn file(&self) -> Option<&RepoPath> {
        match self {
            Self::Test { path, .. } => Some(path),
            Self::Case { path, .. } => path.as_ref(),
            Self::Check(_) => None,
        }
    }

    /// Whether it counts only with a passing result, whatever the settings say.
    pub(crate) fn is_case(&self) -> bool {
        matches!(self, Self::Case { .. })
    }

    /// Whether its result is read from a runner's report.
    pub fn is_reported(&self) -> bool {
        !self.is_check() && !self.file().is_some_and(accord_source::is_run_by_cargo)
    }

    pub(crate) fn is_check(&self) -> bool {
        matches!(self, Self::Check(_))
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
            Self::Case { path: Some(path), name } => write!(f, "{path}::{name}"),
            Self::Case { path: None, name } => write!(f, "junit:{name}"),
        }
    }
}

/// How a test or check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It ran and passed.
    Passed,
    /// It ran and failed.
    Failed,
    /// The runner skipped it.
    Ignored,
    /// Its file is built, and the test is not in the build.
    CompiledOut,
    /// No runner reported it.
    Absent,
    /// Its name fits several of the runner's tests.
    Ambiguous,
    /// It did not end in time.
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

/// The result of running a test or check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestRun {
    /// How it ended.
    pub outcome: Outcome,
    /// The command that ran it.
    pub command: String,
    /// The command's exit code, if it exited by itself.
    pub exit_code: Option<i32>,
    /// The end of what it printed, or why it did not run.
    pub output: String,
    /// Whether it also passed on the code at `base_sha`, if that was tried.
    pub passed_before: Option<bool>,
    /// How long the command took. Tests that ran together share one time.
    #[serde(default)]
    pub millis: u64,
    /// What a second run has shown, for landed evidence that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Rerun>,
    /// Whether it notices a wrong version of the change, if that was tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strength: Option<Box<TestStrength>>,
}

impl TestRun {
    /// Whether the result says something about the code. A test that could not be run may only
    /// lack its runner.
    pub fn tells_about_code(&self) -> bool {
        matches!(self.outcome, Outcome::Passed | Outcome::Failed | Outcome::TimedOut)
            || self.rerun == Some(Rerun::PassesOnBase)
    }
}

/// What running a failed test again has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rerun {
    /// It passed on the same code, so it is flaky.
    PassesOnRetry,
    /// It passes on the base, so the change broke it.
    PassesOnBase,
    /// It goes wrong on the base in the same way.
    FailsOnBase,
}

/// What the base's version of an edited test does on the new code.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OldTest {
    /// It still passes.
    Passes,
    /// It runs and fails, so the behaviour has changed.
    Fails,
    /// It no longer builds or loads, as after a rename in the code.
    DoesNotLoad,
    /// It failed on the base too.
    FailedBefore,
    /// It could not be tried, since no test passes in the temporary checkout.
    Unknown,
}

impl OldTest {
    /// What a run of the old test means.
    pub fn from_run(run: &TestRun) -> Self {
        match (run.outcome, run.rerun) {
            (Outcome::Passed, _) => Self::Passes,
            (_, Some(Rerun::FailsOnBase)) => Self::FailedBefore,
            (Outcome::Failed | Outcome::TimedOut, Some(Rerun::PassesOnBase)) => Self::Fails,
            (_, Some(Rerun::PassesOnBase)) => Self::DoesNotLoad,
            _ => Self::Unknown,
        }
    }

    /// Whether the edit then needs a person's decision.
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
