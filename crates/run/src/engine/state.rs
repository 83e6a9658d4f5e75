//! What a run's events add up to.

use std::collections::BTreeMap;

use accord_formats::Digest;
use accord_formats::delivery::Limits;

use super::revisions::Mark;
use super::{
    Checks, Choice, EditConflict, End, Event, Remark, Review, SpecDecision, Start, Status, Step,
    Switch, Usage, Wait,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub usage: Usage,
    /// Some agent's call reported no cost, so the sum is a lower bound.
    pub lacks_cost: bool,
}

impl Spent {
    /// Counts one call of an agent.
    pub fn add_call(&mut self, usage: Usage) {
        self.usage = self.usage.plus(usage);
        self.lacks_cost |= usage.cost_usd.is_none();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub start: Start,
    /// The step that is running, or is to run once nothing is waited for.
    pub step: Step,
    /// `step` was started and has not finished: it is running, or its process died.
    pub(crate) is_begun: bool,
    pub wait: Option<Wait>,
    pub end: Option<End>,
    /// The builder's round, from 1; 0 before the first.
    pub iteration: u32,
    pub max_iterations: u32,
    /// The worktree's last commit that the journal knows of.
    pub commit: String,
    /// The commit from which each step last started a pass.
    pub(crate) started_at: BTreeMap<Step, String>,
    pub(crate) sources: BTreeMap<String, Digest>,
    /// The tests that failed first, which the builder may not weaken.
    pub(crate) tests: BTreeMap<String, Digest>,
    /// Answers, notes and the comments of approvals. They bind every later step.
    pub rules: Vec<String>,
    /// Why the work came back, for the step that it came back to.
    pub(crate) feedback: Vec<String>,
    pub plan: String,
    /// The builder's last reply.
    pub reply: String,
    pub checks: Option<Checks>,
    pub review: Option<Review>,
    /// The remarks that the work has yet to answer.
    pub(crate) remarks: Vec<Remark>,
    /// Every remark that triage has classified.
    pub(crate) triaged: Vec<Remark>,
    pub skipped_checks: Vec<String>,
    pub(crate) hand_edited: Vec<String>,
    /// It is asked about before all else that the run waits for.
    pub(crate) clash: Option<EditConflict>,
    /// The answer to `clash`, until the worktree has followed it.
    pub(crate) settlement: Option<Choice>,
    /// The files that the merge of a clash left with conflict markers.
    pub(crate) conflicts: Vec<String>,
    pub spent: Spent,
    pub(crate) run_limits: Limits,
    pub(crate) step_limits: Limits,
    pub asks_on_failure: bool,
    pub stops_after_step: bool,
    pub(crate) opens_pr: bool,
    pub pr_url: Option<String>,
    pub is_applied: bool,
    /// Who last approved the code.
    pub(crate) approver: Option<super::Decider>,
    /// How often a person has returned the spec.
    pub(crate) returns: u32,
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
            triaged: Vec::new(),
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
            returns: 0,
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
                self.spent.add_call(*usage);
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

    /// Whether a step has begun in the worktree, beyond its opening.
    pub(crate) fn has_worked(&self) -> bool {
        self.started_at.keys().any(|step| *step != Step::Open)
    }

    pub(super) fn is_green(&self) -> bool {
        self.checks.as_ref().is_some_and(Checks::is_green)
    }

    pub(super) fn bind(&mut self, rule: &str) {
        if !rule.trim().is_empty() && !self.rules.iter().any(|known| known == rule) {
            self.rules.push(rule.to_owned());
        }
    }

    fn take_ruling(&mut self, ruling: SpecDecision, who: &str, comment: &str) {
        let objects = ruling != SpecDecision::Approved && !comment.is_empty();
        self.objection = objects.then(|| comment.to_owned());
        match ruling {
            SpecDecision::Approved => {
                self.bind(comment);
                self.go_to(Step::Plan);
            }
            SpecDecision::Returned => {
                self.returns += 1;
                self.feedback = vec![comment.to_owned()];
                self.go_to(Step::Spec);
            }
            SpecDecision::Escalated => self.wait = Some(Wait::SpecEscalated),
            SpecDecision::Rejected => {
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
                "A person's edits (the first side) and yours conflict in {}. Keep what both sides \
                 mean, and remove the conflict markers.",
                conflicts.join(", ")
            ));
            self.go_to(clash.step);
        }
    }
}
