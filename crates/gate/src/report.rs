//! The gate's answer. Its JSON is a public contract.

use std::fmt;
use std::ops::Deref;

use accord_formats::config::{Config, Mode};
use accord_formats::expectations::WishStatus;
use accord_formats::spec::{CriterionStatus, Evidence, Phase};
use accord_formats::{CriterionId, Digest, RepoPath, Slug, TaskId, WishId};
use serde::Serialize;

use crate::{ChangedScript, Finding, RequiredTest, ReviewItemStatus, SpecState, WishVerdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Pass,
    ConditionalPass,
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
#[derive(Debug, Serialize)]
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

/// Everything that the rules found out.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportData {
    pub mode: Mode,
    pub checked: Checked,
    pub expectations: Vec<TaskReport>,
    pub specs: Vec<SpecReport>,
    pub acceptance_coverage: Vec<Coverage>,
    /// The open review items in scope.
    pub reviews: Vec<ReviewItemStatus>,
    pub findings: Vec<Finding>,
    /// What the change was judged by. Its checks are the only ones that may be run.
    #[serde(skip)]
    pub policy: Config,
    /// What the judged work cites that can be run.
    #[serde(skip)]
    pub needs: Vec<RequiredTest>,
    /// The landed tests and checks that the change edits or drops, as the base has them.
    #[serde(skip)]
    pub replaced: Vec<RequiredTest>,
    #[serde(skip)]
    pub scripts: Vec<ChangedScript>,
    /// Whether the change has more than documents, and so could break what has landed.
    #[serde(skip)]
    pub changes_work: bool,
    /// What the ratchet refused, each with the digest that `allow` records.
    #[serde(skip)]
    pub breaches: Vec<(Finding, Digest)>,
}

/// How much was looked at, so that a pass on nothing is plain to see.
#[derive(Debug, Default, Serialize)]
pub struct Checked {
    /// `None` if there was no base to compare with.
    pub files: Option<usize>,
    pub tasks: usize,
    pub wishes: usize,
    pub specs: usize,
    pub criteria: usize,
    /// Landed criteria of specs out of scope that the change was held to.
    pub rechecked: usize,
    /// The same for wishes.
    pub rechecked_wishes: usize,
    /// The tests and checks that a pass rests on, and that have not run on the judged code.
    pub not_run: usize,
}

#[derive(Debug, Serialize)]
pub struct TaskReport {
    pub task: String,
    pub title: Option<String>,
    pub verdict: WishVerdict,
    pub focus: Vec<WishId>,
    pub wishes: Vec<WishReport>,
    /// Whether the gate has an error for any of the task's files.
    pub refused: bool,
}

#[derive(Debug, Serialize)]
pub struct WishReport {
    pub id: WishId,
    pub status: WishStatus,
    /// What fresh results make of it.
    #[serde(skip)]
    pub shown: Option<crate::WishResult>,
}

#[derive(Debug, Serialize)]
pub struct SpecReport {
    pub spec: Slug,
    pub path: RepoPath,
    pub title: Option<String>,
    pub task: Option<TaskId>,
    pub state: SpecState,
    /// The comments of its approvals.
    pub rules: Vec<String>,
    /// Without those that are superseded.
    pub criteria: usize,
    pub covered: usize,
    pub superseded: usize,
    /// Whether the protected branch has these very criteria and statuses.
    pub landed: bool,
    /// The lowest phase that has an uncovered criterion.
    pub phase: Option<Phase>,
    /// Whether the document itself has errors, apart from its coverage.
    pub malformed: bool,
    /// Whether its PRD, or the source that it was imported from, now asks for something else.
    pub stale: bool,
}

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub spec: Slug,
    pub id: CriterionId,
    pub requirement: String,
    /// `None` for a word that is no status.
    pub status: Option<CriterionStatus>,
    pub covered: bool,
    pub evidence: Vec<Evidence>,
    pub phase: Option<Phase>,
    /// Whether it is finished on the protected branch.
    pub landed: bool,
    /// The spec that replaces it. It is then neither covered nor due.
    pub superseded_by: Option<Slug>,
    /// Why no test result could cover the row. Continues "AC-001 …".
    #[serde(skip)]
    pub flaw: Option<String>,
}

impl ReportData {
    pub(crate) fn empty(policy: &Config) -> Self {
        Self {
            mode: policy.gate.mode,
            checked: Checked::default(),
            expectations: Vec::new(),
            specs: Vec::new(),
            acceptance_coverage: Vec::new(),
            reviews: Vec::new(),
            findings: Vec::new(),
            policy: policy.clone(),
            needs: Vec::new(),
            replaced: Vec::new(),
            scripts: Vec::new(),
            changes_work: false,
            breaches: Vec::new(),
        }
    }

    /// Adds the report on some more documents of the same change.
    pub(crate) fn append(&mut self, part: Self) {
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
        self.needs.extend(part.needs);
        self.breaches.extend(part.breaches);
    }

    pub(crate) fn is_blocked(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }
}

impl TaskReport {
    pub fn is_open(&self) -> bool {
        self.refused || self.wishes.iter().any(|wish| wish.status == WishStatus::Pending)
    }
}

impl Coverage {
    pub fn is_open(&self) -> bool {
        !self.covered && self.superseded_by.is_none()
    }
}

impl SpecReport {
    pub fn is_open(&self) -> bool {
        self.malformed || self.stale || self.covered < self.criteria
    }
}
