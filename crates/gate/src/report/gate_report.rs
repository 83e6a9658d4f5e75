//! The report on a whole change, and its verdict.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use accord_formats::config::{Config, Mode};
use accord_formats::{Digest, RepoPath};

use schemars::JsonSchema;
use serde::Serialize;

use super::spec_report::{Coverage, SpecReport};
use super::task_report::TaskReport;
use crate::documents::Layout;
use crate::evidence::{RequiredTest, StrengthCheck, Target};
use crate::findings::{Finding, Place};
use crate::records::ReviewItemStatus;

/// Whether a change may merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// It may.
    Pass,
    /// It may, though something is let through by exception.
    ConditionalPass,
    /// It may not.
    Blocked,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::ConditionalPass => "CONDITIONAL_PASS",
            Self::Blocked => "BLOCKED",
        })
    }
}

/// The gate's answer. It derefs to its [`ReportData`].
///
/// Only the gate can make one and nothing can edit it, so a verdict is always the gate's own.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Report(ReportData);

impl Report {
    pub(crate) fn new(data: ReportData) -> Self {
        Self(data)
    }

    /// Whether the change may merge.
    pub fn verdict(&self) -> Verdict {
        if self.is_blocked() {
            Verdict::Blocked
        } else if self.findings.iter().any(|finding| finding.code.is_condition()) {
            Verdict::ConditionalPass
        } else {
            Verdict::Pass
        }
    }

    /// Whether the change is turned away. In report mode it never is.
    pub fn refuses(&self) -> bool {
        self.mode == Mode::Enforce && self.is_blocked()
    }

    /// The lists, to sort, filter or move. They have no verdict.
    pub fn into_data(self) -> ReportData {
        self.0
    }
}

impl Deref for Report {
    type Target = ReportData;

    fn deref(&self) -> &ReportData {
        &self.0
    }
}

/// Everything that the rules found out about a change.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReportData {
    /// Whether a blocked change is refused, or only reported.
    pub mode: Mode,
    /// How much was looked at.
    pub checked: Checked,
    /// The tasks in scope.
    pub expectations: Vec<TaskReport>,
    /// The specs in scope.
    pub specs: Vec<SpecReport>,
    /// Each criterion that was looked at.
    pub acceptance_coverage: Vec<Coverage>,
    /// The open review items in scope.
    pub reviews: Vec<ReviewItemStatus>,
    /// The change's review items that are resolved, or ask for nothing.
    pub settled_reviews: Vec<ReviewItemStatus>,
    /// What the rules have to say, errors first.
    pub findings: Vec<Finding>,
    /// A few remarks on the tests that block nothing, for whoever reviews the change.
    pub for_reviewer: Vec<Finding>,
    /// Where the documents are.
    #[serde(skip)]
    pub layout: Arc<Layout>,
    /// The criteria whose evidence must notice a wrong version of the change.
    #[serde(skip)]
    pub strength_checks: Vec<StrengthCheck>,
    /// The settings that the change was judged by. Only their checks may be run.
    #[serde(skip)]
    pub policy: Arc<Config>,
    /// The tests and checks that the judged work cites.
    #[serde(skip)]
    pub required_tests: Vec<RequiredTest>,
    /// The landed tests and checks that the change edits or drops, as the base has them.
    #[serde(skip)]
    pub replaced_tests: Vec<RequiredTest>,
    /// The scripts of checks and test commands that the change adds or edits.
    #[serde(skip)]
    pub scripts: Vec<ChangedScript>,
    /// Whether the change has more than documents, and so could break what has landed.
    #[serde(skip)]
    pub changes_work: bool,
    /// The findings that `accord allow` can let through, each with the digest that it records.
    #[serde(skip)]
    pub allowable: Vec<(Finding, Digest)>,
}

/// How much the gate looked at, so that a pass on nothing is plain to see.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Checked {
    /// The changed files, if there was a base to compare with.
    pub files: Option<usize>,
    /// The tasks in scope.
    pub tasks: usize,
    /// The wishes of those tasks.
    pub wishes: usize,
    /// The specs in scope.
    pub specs: usize,
    /// The criteria of those specs.
    pub criteria: usize,
    /// The landed criteria of other specs that were checked again.
    pub rechecked: usize,
    /// The landed wishes of other tasks that were checked again.
    pub rechecked_wishes: usize,
    /// The tests and checks that a pass relies on, and that have not run on the judged code.
    pub not_run: usize,
}

/// A script that runs tests or a check, and that the change adds or edits.
#[derive(Debug)]
pub struct ChangedScript {
    /// The script's file.
    pub path: RepoPath,
    /// The check that starts it. With none, it runs the tests that cargo does not.
    pub(crate) check: Option<String>,
    /// False until a person has allowed the edit.
    pub(crate) may_run: bool,
}

impl ReportData {
    pub(crate) fn new(policy: Arc<Config>, layout: Arc<Layout>) -> Self {
        Self {
            mode: policy.gate.mode,
            checked: Checked::default(),
            expectations: Vec::new(),
            specs: Vec::new(),
            acceptance_coverage: Vec::new(),
            reviews: Vec::new(),
            settled_reviews: Vec::new(),
            findings: Vec::new(),
            for_reviewer: Vec::new(),
            layout,
            strength_checks: Vec::new(),
            policy,
            required_tests: Vec::new(),
            replaced_tests: Vec::new(),
            scripts: Vec::new(),
            changes_work: false,
            allowable: Vec::new(),
        }
    }

    /// Reports a finding.
    pub(crate) fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// An empty report, for some more specs or tasks of the same change.
    pub(crate) fn part(&self) -> Self {
        Self::new(Arc::clone(&self.policy), Arc::clone(&self.layout))
    }

    /// Adds such reports.
    pub(crate) fn extend(&mut self, parts: Vec<Self>) {
        // These have a row for each criterion, and growing them step by step would take megabytes.
        let total = |count: fn(&Self) -> usize| parts.iter().map(count).sum();
        self.acceptance_coverage.reserve(total(|part| part.acceptance_coverage.len()));
        self.required_tests.reserve(total(|part| part.required_tests.len()));
        parts.into_iter().for_each(|part| self.append(part));
    }

    fn append(&mut self, part: Self) {
        let Checked { tasks, wishes, specs, criteria, .. } = part.checked;
        self.checked.tasks += tasks;
        self.checked.wishes += wishes;
        self.checked.specs += specs;
        self.checked.criteria += criteria;
        self.expectations.extend(part.expectations);
        self.specs.extend(part.specs);
        self.acceptance_coverage.extend(part.acceptance_coverage);
        self.reviews.extend(part.reviews);
        self.findings.extend(part.findings);
        self.required_tests.extend(part.required_tests);
        self.for_reviewer.extend(part.for_reviewer);
        self.strength_checks.extend(part.strength_checks);
        self.allowable.extend(part.allowable);
    }

    pub(crate) fn is_blocked(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// Whether a rule has already reported an error on this line.
    pub(crate) fn has_error_at(&self, place: &Place) -> bool {
        self.findings.iter().any(|finding| finding.is_error() && finding.place.is_same_line(place))
    }

    /// The edited script that keeps `target` from being run until a person allows it.
    pub fn unallowed_script(&self, target: &Target) -> Option<&RepoPath> {
        let is_started = |script: &&ChangedScript| match target {
            Target::Check(name) => script.check.as_ref() == Some(name),
            _ => script.check.is_none() && target.is_reported(),
        };
        let mut unallowed = self.scripts.iter().filter(|script| !script.may_run);
        unallowed.find(is_started).map(|script| &script.path)
    }
}
