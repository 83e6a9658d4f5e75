//! Test results, taken as values: cited evidence counts once it has run and passed.

use std::fmt;

use accord_formats::config::Strictness;
use accord_formats::{CriterionId, RepoPath, Slug, WishId, shortened};
use serde::{Deserialize, Serialize};

use crate::{Case, Code, Finding, Place, ReadError, Severity};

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
pub struct Trial {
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
}

pub trait Trials: Sync {
    /// `Err` if there is no result for the judged content.
    fn trial(&self, target: &Target) -> Result<Result<Trial, Untried>, ReadError>;

    /// For results that count for one owner and not for another.
    fn trial_for(&self, need: &Need) -> Result<Result<Trial, Untried>, ReadError> {
        self.trial(&need.target)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Untried {
    Never,
    /// There is a result, but for content that differs in this file.
    Stale(RepoPath),
}

#[derive(Clone, Copy)]
pub enum Proof<'a> {
    /// No results can be had, as on a server.
    Unchecked,
    /// Results from earlier, looked at only under `require_proof`.
    Receipts(&'a dyn Trials),
    /// Results from just now, which count whatever the policy.
    Fresh(&'a dyn Trials),
}

/// A target that the judged work rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    pub target: Target,
    pub owner: Owner,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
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

impl Owner {
    pub fn is_criterion(&self, of_spec: &RepoPath, criterion: CriterionId) -> bool {
        matches!(self, Self::Criterion { spec, id, .. } if spec == of_spec && *id == criterion)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Criterion { id, .. } => write!(f, "{id}"),
            Self::Wish { id, .. } => write!(f, "wish `{id}`"),
        }
    }
}

impl Case<'_> {
    pub(crate) fn trials(&self) -> Option<&dyn Trials> {
        match self.proof {
            Proof::Fresh(trials) => Some(trials),
            Proof::Receipts(trials) if self.policy.gate.require_proof => Some(trials),
            _ => None,
        }
    }
}

/// What is wrong with the result for `need`. With `may_lack`, having none is no fault.
pub(crate) fn demand(
    case: &Case<'_>,
    need: &Need,
    place: &dyn Fn() -> Place,
    may_lack: bool,
) -> Result<Option<Finding>, ReadError> {
    let Some(trials) = case.trials() else { return Ok(None) };
    let Need { target, owner } = need;
    let name = match owner {
        Owner::Criterion { spec, .. } => Slug::from_file_stem(spec.stem()).to_string(),
        Owner::Wish { task, .. } => task.clone(),
    };
    let finding = |code, what: &str, help: String| {
        Finding::new(code, place(), format!("{owner} cites `{target}`, which {what}"), help)
    };
    let prove = format!("run it: accord prove {name}");
    let wants_red = matches!(
        need,
        Need { target: Target::Test { .. }, owner: Owner::Criterion { is_new: true, .. } }
    );
    let red_blocks = case.policy.proof.red == Strictness::Block;
    Ok(match trials.trial_for(need)? {
        Err(_) if may_lack => None,
        Err(Untried::Never) => {
            Some(finding(Code::ProofMissing, "has not been run on this code", prove))
        }
        Err(Untried::Stale(path)) => {
            let what = format!("was last run on other code: {path} differs");
            Some(finding(Code::ProofStale, &what, prove))
        }
        Ok(Trial { outcome: Outcome::Passed, passed_before, .. }) => {
            match passed_before.filter(|_| wants_red) {
                Some(true) => {
                    let help = "make it check what the change adds; if it guards behaviour that \
                                was there, tag its scenario `@guard`";
                    let severity = if red_blocks { Severity::Error } else { Severity::Warning };
                    Some(
                        finding(Code::TestNeverRed, "passes without the change too", help.into())
                            .with_severity(severity),
                    )
                }
                None if wants_red && red_blocks && !may_lack => Some(finding(
                    Code::ProofMissing,
                    "has not been run without the change",
                    format!("{prove} --red"),
                )),
                _ => None,
            }
        }
        Ok(Trial { outcome, output, .. }) => {
            let code = match outcome {
                Outcome::Failed => Code::TestFailed,
                Outcome::TimedOut => Code::TestTimedOut,
                _ => Code::TestNotRun,
            };
            let said = shortened(&accord_formats::one_line(&output), 300);
            let said = if said.is_empty() { said } else { format!(": {said}") };
            Some(finding(code, &format!("{outcome}{said}"), format!("mend it, then {prove}")))
        }
    })
}
