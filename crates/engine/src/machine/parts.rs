//! The parts of a run's state.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::Digest;
use serde::{Deserialize, Serialize};

use crate::types::{
    Checks, Choice, Decider, EditConflict, PartialReview, Question, Remark, Review, Status, Step,
    Wait,
};

/// Where a run is in the loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The step that is running, or is next.
    pub step: Step,
    /// Whether `step` has started and not finished: it is running, or its process died.
    pub is_started: bool,
    /// What must be decided before `step` can start.
    pub wait: Option<Wait>,
    /// How the run ended, if it has.
    pub end: Option<End>,
    /// The builder's round, from 1. It is 0 before the first.
    pub iteration: u32,
    /// How many rounds the builder gets.
    pub max_iterations: u32,
    /// Whether the run is to stop before its next step, as a person asked.
    pub(crate) is_paused: bool,
    /// Whether a person wants the running step ended, and no other started.
    pub(crate) is_stopping: bool,
    /// How often in a row an agent has asked or given unusable work, with no person involved.
    pub(crate) retries: u32,
    /// How many attempts in a row have ended with an error.
    pub(crate) errors: u32,
}

impl Progress {
    pub(crate) fn is_to_pause(&self) -> bool {
        self.is_paused || self.is_stopping
    }

    pub(crate) fn end_pause(&mut self) {
        self.is_paused = false;
        self.is_stopping = false;
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct End {
    /// Its final status.
    pub status: Status,
    pub(crate) failed_step: Option<String>,
    pub(crate) reason: Option<String>,
}

/// What the steps have produced, apart from their commits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The digest of each document that the run was started from, by path.
    pub sources: BTreeMap<String, Digest>,
    /// The commit from which each step last started.
    pub started_at: BTreeMap<Step, String>,
    /// The planner's plan.
    pub plan: String,
    /// A digest of each test that failed first. The builder may not change these tests.
    pub tests: BTreeMap<String, Digest>,
    /// The builder's last reply.
    pub reply: String,
    /// The last result of the checks. `None` if it no longer holds.
    pub checks: Option<Checks>,
    /// The last review. `None` if it no longer holds.
    pub review: Option<Review>,
    /// What the reviewers have said so far, while the review step has more of them to call.
    pub partial_review: Option<PartialReview>,
    /// Why the work came back, for the step that it came back to.
    pub feedback: Vec<String>,
    /// The remarks that the work has yet to answer.
    pub remarks: Vec<Remark>,
    /// Every remark that triage has classified.
    pub triaged: Vec<Remark>,
}

impl Work {
    /// Whether any step after `Open` has started.
    pub fn has_begun(&self) -> bool {
        self.started_at.keys().any(|step| *step != Step::Open)
    }

    pub(crate) fn is_green(&self) -> bool {
        self.checks.as_ref().is_some_and(Checks::is_green)
    }

    /// Drops the checks and the review, which judged the work against another spec.
    pub(crate) fn forget_verdicts(&mut self) {
        self.checks = None;
        self.review = None;
    }
}

/// What people have told the run. A redo keeps all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// Answers, notes and the comments of approvals. Every later step must follow them.
    pub rules: Vec<String>,
    /// Those of the rules that an autonomous run gave itself, because it could not ask.
    pub assumptions: Vec<String>,
    /// The checks that may fail.
    pub skipped_checks: Vec<String>,
    /// The messages about the open question: the person's, then the agent's reply.
    pub conversation: Vec<(String, String)>,
    /// Whether the run waits for a person whenever checks fail.
    pub asks_on_failure: bool,
    /// Whether the run pauses once the current step has ended.
    pub stops_after_step: bool,
    /// The notes that have come since an agent was last called, so that none has read them.
    pub unread_notes: Vec<String>,
    /// The first answer to each question, by [`Question::key`].
    pub(crate) answers: BTreeMap<String, String>,
    /// How often a person has returned the spec.
    pub(crate) spec_returns: u32,
    /// Why a person last turned the spec down. An approval clears it.
    pub(crate) spec_objection: Option<String>,
    /// Whether the spec was decided on since the documents were last committed.
    pub(crate) is_spec_decided: bool,
}

impl Instructions {
    /// Adds a rule, unless it is empty or known. Returns whether it was added.
    pub(crate) fn add_rule(&mut self, rule: &str) -> bool {
        let is_new = !rule.trim().is_empty() && !self.rules.iter().any(|known| known == rule);
        self.rules.extend(is_new.then(|| rule.to_owned()));
        is_new
    }

    pub(crate) fn answer_to(&self, question: &Question) -> Option<&str> {
        self.answers.get(&question.key()).map(String::as_str)
    }
}

/// What people have changed in the run's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandEdits {
    /// Each edit, the oldest first.
    pub commits: Vec<HandEdit>,
    /// Every file that was edited.
    pub files: BTreeSet<String>,
    /// Each file edited since the red step, with the commit of its last edit.
    pub since_red: BTreeMap<String, String>,
    /// The files in which the merge of an edit conflict left markers.
    pub unmerged: Vec<String>,
    /// The conflict that is not resolved yet. It comes before all else that the run waits for.
    pub(crate) conflict: Option<EditConflict>,
    /// How the person wants `conflict` resolved.
    pub(crate) resolution: Option<Choice>,
}

/// One edit by a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandEdit {
    /// The commit before it.
    pub before: String,
    /// The commit that has it.
    pub after: String,
}

/// How the approved result reaches the user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// Who last approved the code.
    pub approver: Option<Decider>,
    /// The address of the pull request, once it is open.
    pub pr_url: Option<String>,
    /// Whether the result is on one of the user's branches.
    pub is_applied: bool,
    /// The branch that last got a result. That may be an earlier one, from before a redo.
    pub applied_to: Option<String>,
    /// Whether the run had ended when its pull request was asked for. Edits then stay out of it.
    pub(crate) is_final: bool,
    /// Whether the run ends with a pull request.
    pub(crate) opens_pr: bool,
    /// Whether a person has approved the next attempt to publish.
    pub(crate) may_publish: bool,
}

/// The points that a redo can go back to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoints {
    /// One for each pass of a step, the oldest first.
    pub(crate) list: Vec<Checkpoint>,
    /// The commit that a redo has moved away from, until the files have followed.
    pub(crate) rewinds_from: Option<String>,
}

/// What a step was given when it started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) step: Step,
    pub(crate) commit: String,
    pub(crate) iteration: u32,
    pub(crate) feedback: Vec<String>,
    pub(crate) tests: BTreeMap<String, Digest>,
    pub(crate) checks: Option<Checks>,
    pub(crate) review: Option<Review>,
    pub(crate) remarks: Vec<Remark>,
    pub(crate) triaged: Vec<Remark>,
    /// Whether the step has handed in its work, so that its next start is another pass.
    pub(crate) is_over: bool,
}
