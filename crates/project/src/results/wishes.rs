//! The JSON of `expect`.

use accord_formats::expectations::{EvidenceType, Wish, WishStatus};
use accord_formats::spec::Evidence;
use accord_formats::{CriterionId, RepoPath, TaskId, WishId};
use accord_gate::{Finding, Report, WishVerdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::decisions::DecisionOutput;
use crate::author::expect::{Edited, findings_on};

/// A wish, as its task's file has it.
#[derive(Serialize, JsonSchema)]
struct WishOutput<'a> {
    id: &'a WishId,
    title: &'a str,
    /// What is wanted, in the words of the person who asked.
    wish: Option<&'a str>,
    /// How to tell that it is met.
    verify: Option<&'a str>,
    status: WishStatus,
    evidence_type: Option<EvidenceType>,
    /// The criteria that deliver it.
    links: &'a [CriterionId],
    /// The checks, tests and files that prove it.
    proof: &'a [Evidence],
    /// The limit for the number that its check prints.
    budget: Option<&'a str>,
    /// Text that each file of the proof must have.
    contains: Option<&'a str>,
    /// Text that no file of the proof may have.
    lacks: Option<&'a str>,
    /// Why it may stay unmet, if it is overridden.
    #[serde(rename = "override")]
    override_reason: Option<&'a str>,
    /// The lines of its history.
    history: Vec<&'a str>,
}

impl<'a> From<&'a Wish> for WishOutput<'a> {
    fn from(wish: &'a Wish) -> Self {
        Self {
            id: &wish.id,
            title: &wish.title,
            wish: wish.wish.as_deref(),
            verify: wish.criterion.as_deref(),
            status: wish.status,
            evidence_type: wish.evidence_type,
            links: &wish.links,
            proof: &wish.proof,
            budget: wish.budget.as_deref(),
            contains: wish.contains.as_deref(),
            lacks: wish.lacks.as_deref(),
            override_reason: wish.override_.as_ref().map(|written| written.reason.as_str()),
            history: wish.history.iter().map(|line| line.text.as_str()).collect(),
        }
    }
}

/// The wishes that an edit added or changed.
#[derive(Serialize, JsonSchema)]
pub struct WishesOutput<'a> {
    /// The task's expectations file.
    path: &'a RepoPath,
    wishes: Vec<WishOutput<'a>>,
}

impl<'a> From<&'a Edited> for WishesOutput<'a> {
    fn from(edited: &'a Edited) -> Self {
        Self { path: &edited.path, wishes: edited.wishes.iter().map(WishOutput::from).collect() }
    }
}

/// The result of `expect override`.
#[derive(Serialize, JsonSchema)]
pub struct WishOverrideOutput<'a> {
    /// The wish that was overridden.
    #[serde(flatten)]
    pub edited: WishesOutput<'a>,
    /// Null if no decision had to be recorded.
    pub decision: Option<DecisionOutput>,
}

/// The result of `expect sync`.
#[derive(Serialize, JsonSchema)]
pub struct WishSyncOutput<'a> {
    /// The wishes that were added, for each task that has a spec.
    pub synced: Vec<WishesOutput<'a>>,
}

/// The result of `expect show`.
#[derive(Serialize, JsonSchema)]
pub struct TaskWishesOutput<'a> {
    task: &'a TaskId,
    /// The gate's verdict on the wishes.
    pub verdict: Option<WishVerdict>,
    /// The wishes that block.
    focus: Option<&'a [WishId]>,
    wishes: Vec<WishOutput<'a>>,
    /// What the gate finds about the task, and about the criteria that hold up a wish.
    pub findings: Vec<&'a Finding>,
}

impl<'a> TaskWishesOutput<'a> {
    /// `report` is the gate's report on this task and its specs.
    pub fn new(task: &'a TaskId, wishes: &'a [Wish], report: &'a Report) -> Self {
        let judged = report.expectations.first();
        Self {
            task,
            verdict: judged.map(|task| task.verdict),
            focus: judged.map(|task| task.focus.as_slice()),
            wishes: wishes.iter().map(WishOutput::from).collect(),
            findings: findings_on(wishes, report),
        }
    }
}
