//! The tests and checks that the judged work relies on.

use std::fmt;

use accord_formats::expectations::Wish;
use accord_formats::expectations::budget::Budget;
use accord_formats::spec::Evidence;
use accord_formats::{CriterionId, Digest, RepoPath, WishId};

use super::test_run::{Outcome, Target, TestRun};
use crate::findings::{FindingSubject, Place};

/// A test or check that a criterion or wish relies on.
#[derive(Clone, Debug)]
pub struct RequiredTest {
    /// What to run.
    pub target: Target,
    /// The criterion or wish that cites it.
    pub cited_by: CitedBy,
    /// Who says that it passes.
    pub claimed_by: ClaimedBy,
    /// The limit for the number that it prints.
    pub budget: Option<Box<Budget>>,
}

impl RequiredTest {
    /// `target` as the proof of `wish`.
    pub(crate) fn for_wish(target: Target, task: &str, wish: &Wish, claimed_by: ClaimedBy) -> Self {
        // Beside a check that gives the number, a test only has to pass.
        let has_check = wish.proof.iter().any(|item| matches!(item, Evidence::Check(_)));
        let measures = target.is_check() || !has_check;
        let budget = wish.stated_budget().and_then(Result::ok).filter(|_| measures).map(Box::new);
        Self { target, cited_by: CitedBy::wish(task, wish), claimed_by, budget }
    }

    /// Whether `run` passed, and stayed within the budget.
    pub fn is_met_by(&self, run: &TestRun) -> bool {
        let is_within = |budget: &Budget| budget.measure(&run.output).is_ok_and(|it| it.is_within);
        run.outcome == Outcome::Passed && self.budget.as_deref().is_none_or(is_within)
    }
}

/// A criterion whose evidence must notice a wrong version of the change.
#[derive(Debug)]
pub struct StrengthCheck {
    /// The criterion.
    pub cited_by: CitedBy,
    /// Its Evidence cell.
    pub(crate) place: Place,
    /// The digest of its wording.
    pub criterion: Digest,
    /// Its tests and checks. It is enough that one of them notices.
    pub tests: Vec<Target>,
    /// If it has landed, and only cites other evidence now: the code from before it was built.
    pub base_sha: Option<String>,
}

/// Who says that a test or check passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClaimedBy {
    /// Nobody yet: its criterion or wish is open.
    Open,
    /// The change.
    New,
    /// The protected branch.
    Landed,
    /// The protected branch, of a version of the test that the change edits or drops.
    Replaced(OldVersion),
}

impl ClaimedBy {
    pub(crate) fn landed_if(has_landed: bool) -> Self {
        if has_landed { Self::Landed } else { Self::New }
    }
}

/// The version of a test from before the change edited it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldVersion {
    /// The digest of its body.
    pub digest: Digest,
    /// The change's own commit that has it, if a person allowed it there. Else the base has it.
    pub commit: Option<String>,
}

/// The criterion or wish that cites a test or check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CitedBy {
    /// A criterion of a spec.
    Criterion {
        /// The spec's file.
        spec: RepoPath,
        /// The criterion's ID.
        id: CriterionId,
        /// Whether the change itself must make it pass: it was open before, and is no `@guard`.
        is_new: bool,
    },
    /// A wish of a task.
    Wish {
        /// The task's ID.
        task: String,
        /// The wish's ID.
        id: WishId,
    },
}

impl CitedBy {
    pub(crate) fn wish(task: &str, wish: &Wish) -> Self {
        Self::Wish { task: task.to_owned(), id: wish.id.clone() }
    }

    /// Whether it is this criterion of this spec.
    pub fn is_criterion(&self, of_spec: &RepoPath, criterion: CriterionId) -> bool {
        matches!(self, Self::Criterion { spec, id, .. } if spec == of_spec && *id == criterion)
    }

    /// Its name together with that of its spec or task.
    pub fn full_name(&self) -> String {
        match self {
            Self::Criterion { spec, id, .. } => format!("{}/{id}", spec.stem()),
            Self::Wish { task, id } => format!("wish `{id}` of {task}"),
        }
    }

    pub(crate) fn subject(&self) -> FindingSubject {
        match self {
            Self::Criterion { id, .. } => FindingSubject::Criterion(*id),
            Self::Wish { id, .. } => FindingSubject::Wish(id.clone()),
        }
    }

    /// The end of a help line, which says what to do if landed behaviour is meant to change.
    pub(crate) fn help_to_change(&self) -> String {
        match self {
            Self::Criterion { .. } => format!(
                "; if it is meant to change, give the new spec `supersedes: [{}]`",
                self.full_name()
            ),
            Self::Wish { task, id } => format!(
                "; if a person agrees to drop it, run `accord expect set {task} {id} deleted \
                 --reason …`"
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
