//! The steps of a run, and what each can come to.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use accord_formats::delivery::Role;
use accord_formats::review::{Class, ItemId};
use accord_formats::{Digest, WishId};
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Makes the worktree, and brings in the documents.
    Open,
    /// Drafts the spec and submits it.
    Spec,
    Plan,
    Tests,
    /// Sees that the new tests fail.
    Red,
    Build,
    Checks,
    Review,
    Triage,
    /// Strips markers, so that the branch is ready to deliver.
    Finish,
    /// Pushes, and opens a pull request.
    Publish,
}

impl Step {
    pub(super) const REDOABLE: [Self; 7] = [
        Self::Spec,
        Self::Plan,
        Self::Tests,
        Self::Build,
        Self::Checks,
        Self::Review,
        Self::Triage,
    ];

    /// What progress calls it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Worktree",
            Self::Spec => "Architect",
            Self::Plan => "Planner",
            Self::Tests => "Test writer",
            Self::Red => "Red run",
            Self::Build => "Builder",
            Self::Checks => "Checks",
            Self::Review => "Reviewer",
            Self::Triage => "Triage",
            Self::Finish => "Finish",
            Self::Publish => "Pull request",
        }
    }

    /// Whether its agent is to change files.
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Spec | Self::Tests | Self::Build)
    }

    /// The agent that does it, if one does.
    pub(crate) fn role(self) -> Option<Role> {
        Some(match self {
            Self::Spec => Role::Architect,
            Self::Plan => Role::Planner,
            Self::Tests => Role::TestWriter,
            Self::Build => Role::Builder,
            Self::Review => Role::Reviewer,
            Self::Triage => Role::Triage,
            Self::Open | Self::Red | Self::Checks | Self::Finish | Self::Publish => return None,
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A step by its own name or by its agent's.
impl std::str::FromStr for Step {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let word = typed.trim().to_lowercase().replace(['_', ' '], "-");
        let word = match word.as_str() {
            "code" | "implement" => "build",
            "test" => "tests",
            "check" => "checks",
            other => other,
        };
        let role = word.parse::<Role>().ok();
        let is_named =
            |step: &Self| step.to_string() == word || (role.is_some() && step.role() == role);
        Self::REDOABLE.into_iter().find(is_named).ok_or_else(|| {
            format!("the steps are {}", Self::REDOABLE.map(|step| step.to_string()).join(", "))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome {
    /// `sources` has the digest of each document that the run was started from.
    Opened {
        sources: BTreeMap<String, Digest>,
    },
    Submitted {
        open_questions: Vec<Question>,
    },
    Done {
        reply: String,
    },
    /// The new tests fail, as they must. `tests` has a digest of each, so that none is weakened.
    Red {
        tests: BTreeMap<String, Digest>,
    },
    /// The step's work will not do, and its agent is to try again.
    Unfit {
        problems: String,
    },
    Asked {
        question: Question,
    },
    Checked(Checks),
    Reviewed(Review),
    Triaged {
        remarks: Vec<Remark>,
    },
    Published {
        url: String,
    },
    /// The step's own time budget ran out.
    OutOfTime,
    /// The agent was stopped for its cost or its tokens.
    OverBudget,
    Failed {
        reason: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Question {
    pub text: String,
    /// How the agent reads the sources, or the answer that it found there.
    pub reading: String,
    /// The most cautious first.
    pub options: Vec<String>,
}

impl Question {
    /// The option that `typed` is, or else the one that it numbers. Any other number is an answer
    /// in itself, such as `15` to "how many minutes?".
    pub fn option(&self, typed: &str) -> Option<&str> {
        let typed = typed.trim();
        let numbered = || self.options.get(typed.parse::<usize>().ok()?.checked_sub(1)?);
        self.options
            .iter()
            .find(|option| option.trim() == typed)
            .or_else(numbered)
            .map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Checks {
    pub results: Vec<CheckResult>,
    /// The gate's `acceptanceCoverage`.
    pub coverage: Vec<serde_json::Value>,
    /// A criterion that is due is not covered.
    pub is_incomplete: bool,
    /// The wishes that block.
    pub focus: Vec<WishId>,
    /// What the gate refuses and an agent can mend, a line for each.
    pub refusals: Vec<String>,
    /// A line for each criterion that rests only on an agent's word, such as a file that it cited.
    pub unproven: Vec<String>,
    /// A line for each review item that a person's approval would close.
    pub open_items: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CheckResult {
    pub name: String,
    pub command: String,
    pub passed: bool,
    pub started: bool,
    pub must_pass: bool,
    pub millis: u64,
    pub output: String,
}

impl Checks {
    pub fn failing(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|check| check.must_pass && !check.passed)
    }

    /// The IDs of the criteria that are not covered, those of later phases too.
    pub fn uncovered(&self) -> Vec<&str> {
        let open = self.coverage.iter().filter(|row| row["covered"] != true);
        open.filter_map(|row| row["id"].as_str()).collect()
    }

    pub(crate) fn is_green(&self) -> bool {
        self.failing().next().is_none()
            && !self.is_incomplete
            && self.focus.is_empty()
            && self.refusals.is_empty()
    }

    /// Whether a check fails in the words of `earlier`. Times and thread IDs differ on each run.
    pub(super) fn fails_as(&self, earlier: &Self) -> bool {
        let gist = |checks: &Self| -> Vec<(String, Vec<String>)> {
            let lines = |check: &CheckResult| {
                let mut lines: Vec<String> = check.output.lines().map(without_noise).collect();
                lines.sort();
                lines
            };
            checks.failing().map(|check| (check.name.clone(), lines(check))).collect()
        };
        self.failing().next().is_some() && gist(self) == gist(earlier)
    }
}

/// The line without durations, addresses and long numbers.
fn without_noise(line: &str) -> String {
    let is_noise = |word: &str| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        digits >= 4
            || (digits > 0
                && (word.contains('.') || word.trim_end_matches([')', ',', ';']).ends_with('s')))
    };
    line.split_whitespace().filter(|word| !is_noise(word)).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Review {
    /// False for a garbled review too.
    pub approved: bool,
    pub reason: String,
}

impl Review {
    pub fn verdict(&self) -> &'static str {
        if self.approved { "APPROVED" } else { "REQUEST_CHANGES" }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub id: ItemId,
    pub place: String,
    pub text: String,
    pub class: Class,
}

/// What a step used. What a back end does not report is unknown, not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Usage {
    pub tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    pub millis: u64,
    pub read_web: bool,
}

impl Usage {
    pub(crate) fn lasting(self, time: Duration) -> Self {
        Self { millis: u64::try_from(time.as_millis()).unwrap_or(u64::MAX), ..self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            cost_usd: self.cost_usd.into_iter().chain(other.cost_usd).reduce(|a, b| a + b),
            millis: self.millis.saturating_add(other.millis),
            read_web: self.read_web || other.read_web,
        }
    }
}
