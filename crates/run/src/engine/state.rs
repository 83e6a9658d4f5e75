//! What a run's events add up to.

use std::collections::BTreeMap;
use std::fmt;

use accord_formats::Digest;
use accord_formats::delivery::Limits;
use serde::Serialize;

use super::revisions::Mark;
use super::{
    Checks, Choice, Clash, Event, Remark, Review, SpecRuling, Start, Step, Switch, Usage, Wait,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Waiting,
    AwaitingApproval,
    IncompleteScope,
    Escalated,
    Failed,
    Success,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub status: Status,
    pub failed_step: Option<String>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub usage: Usage,
    /// Some agent's call reported no cost, so the sum is a lower bound.
    pub lacks_cost: bool,
}

impl Spent {
    pub(super) fn add(&mut self, usage: Usage, by_agent: bool) {
        self.usage = self.usage.plus(usage);
        self.lacks_cost |= by_agent && usage.cost_usd.is_none();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub start: Start,
    /// The step that is running, or is to run once nothing is waited for.
    pub step: Step,
    /// `step` was started and has not finished: it is running, or its process died.
    pub is_begun: bool,
    pub wait: Option<Wait>,
    pub end: Option<End>,
    /// The builder's round, from 1; 0 before the first.
    pub iteration: u32,
    pub max_iterations: u32,
    /// The worktree's last commit that the journal knows of.
    pub commit: String,
    /// The commit from which each step last started a pass.
    pub started_at: BTreeMap<Step, String>,
    pub sources: BTreeMap<String, Digest>,
    /// The tests that failed first, which the builder may not weaken.
    pub tests: BTreeMap<String, Digest>,
    /// Answers, notes and the comments of approvals. They bind every later step.
    pub rules: Vec<String>,
    /// Why the work came back, for the step that it came back to.
    pub feedback: Vec<String>,
    pub plan: String,
    /// The builder's last reply.
    pub reply: String,
    pub checks: Option<Checks>,
    pub review: Option<Review>,
    /// The remarks that the work has yet to answer.
    pub remarks: Vec<Remark>,
    pub skipped_checks: Vec<String>,
    pub hand_edited: Vec<String>,
    /// It is asked about before all else that the run waits for.
    pub(crate) clash: Option<Clash>,
    /// The answer to `clash`, until the worktree has followed it.
    pub(crate) settlement: Option<Choice>,
    /// The files that the merge of a clash left with conflict markers.
    pub(crate) conflicts: Vec<String>,
    pub spent: Spent,
    pub run_limits: Limits,
    pub step_limits: Limits,
    pub asks_on_failure: bool,
    pub stops_after_step: bool,
    pub opens_pr: bool,
    pub pr_url: Option<String>,
    pub is_applied: bool,
    /// Who last approved the code.
    pub approver: Option<super::Decider>,
    /// What the person and the agent have said of the open question, in turns.
    pub(crate) conversation: Vec<(String, String)>,
    /// Each question that was answered, with its rule.
    pub(super) answered: Vec<(String, String)>,
    /// How often in a row a step has asked or was unfit, with no person involved.
    pub(super) stumbles: u32,
    pub(super) may_publish: bool,
    /// `redo` has moved `commit` away from this one, and the worktree has yet to follow.
    pub(crate) rewinds_from: Option<String>,
    /// Why a person last turned the spec down, until they approve one.
    pub(super) objection: Option<String>,
    /// The commits before and after each of a person's edits.
    pub(crate) hand_edits: Vec<(String, String)>,
    pub(super) marks: Vec<Mark>,
    /// The step after which a person wanted a stop has ended.
    pub(super) is_paused: bool,
    /// A note has come since the step began, so its agent has not seen it.
    pub(super) has_unseen_note: bool,
}

impl State {
    pub fn new(start: Start) -> Self {
        let settings = &start.settings;
        Self {
            step: Step::Open,
            is_begun: false,
            wait: None,
            end: None,
            iteration: 0,
            max_iterations: settings.agent.max_iterations.get(),
            commit: start.base.clone(),
            started_at: BTreeMap::new(),
            sources: BTreeMap::new(),
            tests: BTreeMap::new(),
            rules: Vec::new(),
            feedback: Vec::new(),
            plan: String::new(),
            reply: String::new(),
            checks: None,
            review: None,
            remarks: Vec::new(),
            skipped_checks: Vec::new(),
            hand_edited: Vec::new(),
            clash: None,
            settlement: None,
            conflicts: Vec::new(),
            spent: Spent::default(),
            run_limits: settings.budget.run,
            step_limits: settings.budget.step,
            asks_on_failure: false,
            stops_after_step: false,
            opens_pr: settings.opens_pr,
            pr_url: None,
            is_applied: false,
            approver: None,
            conversation: Vec::new(),
            answered: Vec::new(),
            stumbles: 0,
            may_publish: false,
            rewinds_from: None,
            objection: None,
            hand_edits: Vec::new(),
            marks: Vec::new(),
            is_paused: false,
            has_unseen_note: false,
            start,
        }
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Started(_) | Event::Activity { .. } => {}
            // Only the step that is due can start, so that none is ever left out.
            Event::StepStarted { step }
                if *step != self.step || self.wait.is_some() || self.end.is_some() => {}
            Event::StepStarted { step } => {
                if !self.is_begun {
                    self.started_at.insert(*step, self.commit.clone());
                }
                self.mark();
                self.conversation.clear();
                (self.is_begun, self.may_publish, self.has_unseen_note) = (true, false, false);
            }
            Event::StepFinished { step, outcome, usage, commit } => {
                self.commit.clone_from(commit);
                self.finish_step(*step, outcome, *usage);
            }
            Event::SpecDecided { ruling, who, comment } => self.take_ruling(*ruling, who, comment),
            Event::SourcesChanged { what } => {
                self.wait = Some(Wait::SourcesChanged { what: what.clone() })
            }
            Event::HandEdit { commit, files } => self.take_hand_edit(commit, files),
            Event::Clash(clash) => self.clash = Some(clash.clone()),
            Event::Decided {
                choice: choice @ (Choice::Mine | Choice::Theirs | Choice::Merge),
                ..
            } => self.settlement = self.clash.is_some().then(|| choice.clone()),
            Event::ClashSettled { commit, conflicts } => self.take_settlement(commit, conflicts),
            Event::Decided { choice, comment, by } => self.take_choice(choice, comment, by),
            Event::Talked { said, reply, usage } => {
                self.conversation.push((said.clone(), reply.clone()));
                self.spent.add(*usage, true);
            }
            Event::Note { text } => {
                self.has_unseen_note |= !self.rules.contains(text);
                self.bind(text);
            }
            Event::Switched { switch: Switch::AskOnFailure, on } => self.asks_on_failure = *on,
            Event::Switched { switch: Switch::StopAfterStep, on } => self.stops_after_step = *on,
            Event::RemarksSubmitted => self.go_to(Step::Triage),
            Event::Redo { step, note } => self.take_redo(*step, note),
            Event::Rewound { commit, kept, .. } => {
                self.rewinds_from = None;
                if !kept.is_empty() {
                    self.take_hand_edit(commit, kept);
                }
                self.commit.clone_from(commit);
            }
            Event::Edited { edited, .. } => self.take_edit(edited),
            Event::PrRequested => {
                self.opens_pr = true;
                let has_given_up = self.end.is_some() && self.step == Step::Publish;
                if self.status() == Status::Success || has_given_up {
                    self.go_to(Step::Publish);
                }
            }
            Event::LateDecisions { commit } => self.commit.clone_from(commit),
            Event::Applied { .. } => self.is_applied = true,
        }
    }

    pub(super) fn go_to(&mut self, step: Step) {
        (self.step, self.is_begun, self.wait, self.end) = (step, false, None, None);
    }

    pub(super) fn is_green(&self) -> bool {
        self.checks.as_ref().is_some_and(Checks::is_green)
    }

    pub(super) fn bind(&mut self, rule: &str) {
        if !rule.trim().is_empty() && !self.rules.iter().any(|known| known == rule) {
            self.rules.push(rule.to_owned());
        }
    }

    /// Ends the run where it stands, for `reason`.
    pub(super) fn end_as(&mut self, status: Status, reason: String) {
        self.end = Some(End { status, failed_step: Some(self.stage()), reason: Some(reason) });
        self.wait = None;
    }

    fn take_ruling(&mut self, ruling: SpecRuling, who: &str, comment: &str) {
        let objects = ruling != SpecRuling::Approved && !comment.is_empty();
        self.objection = objects.then(|| comment.to_owned());
        match ruling {
            SpecRuling::Approved => {
                self.bind(comment);
                self.go_to(Step::Plan);
            }
            SpecRuling::Returned => {
                self.feedback = vec![comment.to_owned()];
                self.go_to(Step::Spec);
            }
            SpecRuling::Escalated => self.wait = Some(Wait::SpecEscalated),
            SpecRuling::Rejected => {
                let reason = format!("{who} rejected the spec: {comment}");
                self.end_as(Status::Failed, reason.trim_end_matches([':', ' ']).to_owned())
            }
        }
    }

    /// What was checked, reviewed or approved was other content.
    fn take_hand_edit(&mut self, commit: &str, files: &[String]) {
        let before = std::mem::replace(&mut self.commit, commit.to_owned());
        self.hand_edits.push((before, commit.to_owned()));
        self.hand_edited.extend(files.iter().cloned());
        self.hand_edited.sort();
        self.hand_edited.dedup();
        let is_judged = matches!(
            self.wait,
            Some(
                Wait::CodeApproval | Wait::FailingChecks | Wait::OutOfRounds | Wait::Outward { .. }
            )
        );
        let is_checking = self.step == Step::Checks && self.is_begun;
        if is_judged
            || is_checking
            || matches!(self.step, Step::Review | Step::Finish | Step::Publish)
        {
            self.checks = None;
            self.go_to(Step::Checks);
        }
    }

    fn take_settlement(&mut self, commit: &str, conflicts: &[String]) {
        let Some(clash) = self.clash.take() else { return };
        (self.commit, self.settlement) = (commit.to_owned(), None);
        if !conflicts.is_empty() && self.end.is_none() {
            self.conflicts.extend_from_slice(conflicts);
            self.feedback.push(format!(
                "A person's edits (the first side) and yours conflict in {}. Keep what both \
                 sides mean, and remove the conflict markers.",
                conflicts.join(", ")
            ));
            self.go_to(clash.step);
        }
    }

    pub fn status(&self) -> Status {
        let is_incomplete = self.checks.as_ref().is_some_and(|checks| checks.is_incomplete);
        match (&self.end, &self.wait) {
            (Some(end), _) => end.status,
            (None, None) => Status::Running,
            (None, Some(Wait::CodeApproval)) => Status::AwaitingApproval,
            (None, Some(Wait::OutOfRounds)) if is_incomplete => Status::IncompleteScope,
            (None, Some(Wait::OutOfRounds | Wait::SpecEscalated)) => Status::Escalated,
            (None, Some(Wait::StepFailed { .. })) => Status::Failed,
            (None, Some(_)) => Status::Waiting,
        }
    }

    /// Where the run stands, as `failed_step` names it.
    fn stage(&self) -> String {
        match (&self.wait, &self.checks) {
            (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), _) => "spec-review".into(),
            (Some(Wait::CodeApproval), _) => "code-review".into(),
            (Some(Wait::OutOfRounds), Some(checks)) if !checks.is_green() => {
                Step::Checks.to_string()
            }
            (Some(Wait::OutOfRounds), _) => Step::Review.to_string(),
            _ => self.step.to_string(),
        }
    }

    pub fn failed_step(&self) -> Option<String> {
        match (&self.end, self.status()) {
            (Some(end), _) => end.failed_step.clone(),
            (None, Status::Escalated | Status::Failed | Status::IncompleteScope) => {
                Some(self.stage())
            }
            _ => None,
        }
    }

    pub fn reason(&self) -> Option<String> {
        let wait = self.wait.as_ref().map(|wait| match wait {
            Wait::OutOfRounds | Wait::FailingChecks => format!("{wait}: {}", self.shortfall()),
            _ => wait.to_string(),
        });
        self.end.as_ref().map_or(wait, |end| end.reason.clone())
    }

    /// The first thing that keeps the work from approval.
    fn shortfall(&self) -> String {
        let checks = self.checks.clone().unwrap_or_default();
        let failing: Vec<&str> = checks.failing().map(|check| check.name.as_str()).collect();
        let found =
            (!failing.is_empty()).then(|| failing.join(", ")).or(checks.refusals.first().cloned());
        found.or(self.review.as_ref().map(|review| review.reason.clone())).unwrap_or_default()
    }
}
