//! A version goes from draft to pending_review, and on to approved or rejected.

use accord_formats::decision::DecisionKind;
use accord_gate::{Layout, SpecState, read_text};
use serde::Serialize;

use super::desk::{self, SpecTransaction};
use super::{Overview, Target, Written};
use crate::decisions::decide::DecisionOptions;
use crate::{Error, Oid, Project, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateChange {
    Submit,
    Approve,
    Return,
    Reject,
}

#[derive(Debug, Serialize)]
pub struct StateChanged {
    /// As it stands after the move.
    #[serde(flatten)]
    pub overview: Overview,
    #[serde(flatten)]
    pub written: Written,
}

/// A move that is done already writes nothing.
pub fn decide(
    project: &Project,
    target: Target<'_>,
    step: StateChange,
    voice: DecisionOptions<'_>,
) -> Result<StateChanged> {
    if step == StateChange::Return && voice.why.trim().is_empty() {
        let help = "say with --comment what must change";
        return Err(Error::cannot("a spec is returned with a comment", help));
    }
    let verb = match step {
        StateChange::Submit => "Submit",
        StateChange::Approve => "Approve",
        StateChange::Return => "Return",
        StateChange::Reject => "Reject",
    };
    let (overview, written) = desk::write(project, target, verb, |desk| {
        let state = desk.state();
        match step {
            StateChange::Submit => desk.submit(state, voice),
            StateChange::Approve => desk.approve(state, voice),
            StateChange::Return => desk.send_back(state, voice),
            StateChange::Reject => desk.reject(state, voice),
        }?;
        Ok(desk.overview())
    })?;
    Ok(StateChanged { overview, written })
}

/// Puts an agent's rework up for review, even if its contract is one that was ruled on: it may
/// differ in its list of files, its routing or its open questions.
pub fn submit_rework(
    project: &Project,
    target: Target<'_>,
    voice: DecisionOptions<'_>,
) -> Result<()> {
    let submit = |desk: &mut SpecTransaction<'_>| match desk.state() {
        SpecState::Rejected | SpecState::Approved => desk.submit(SpecState::Draft, voice),
        SpecState::Escalated => desk.require_ready().map(drop),
        state => desk.submit(state, voice),
    };
    desk::write(project, target, "Submit", submit).map(drop)
}

impl SpecTransaction<'_> {
    /// As the gate has it, but a rework that was put up again waits for a person's word.
    pub(super) fn state(&self) -> SpecState {
        let digest = self.contract.digest();
        let is_put_up = self.decisions.numbered().last().is_some_and(|(_, last)| {
            last.digest == digest && matches!(last.act, DecisionKind::Submit { .. })
        });
        match self.decisions.state(&digest) {
            SpecState::Approved | SpecState::Rejected if is_put_up => SpecState::PendingReview,
            state => state,
        }
    }

    fn submit(&mut self, state: SpecState, voice: DecisionOptions<'_>) -> Result<()> {
        match state {
            SpecState::Draft => {
                self.require_ready()?;
                self.record(DecisionKind::Submit { contract: self.contract.clone() }, voice)
            }
            SpecState::PendingReview => self.require_ready().map(drop),
            _ => Err(self.illegal("submitted", state)),
        }
    }

    fn approve(&mut self, state: SpecState, voice: DecisionOptions<'_>) -> Result<()> {
        let digest = self.contract.digest();
        let rule = voice.why.trim();
        let own = self.decisions.state_of_version(&digest);
        if (state, own) == (SpecState::Rejected, SpecState::Rejected) {
            return Err(self.illegal("approved", state));
        }
        self.require_ready()?;
        let mut contract = self.contract.clone();
        if state == SpecState::Approved {
            if rule.is_empty() || self.decisions.binding_rules().iter().any(|old| old == rule) {
                return Ok(());
            }
            // One more rule. The files that decide on a rebase stay those that were approved.
            contract = self.decisions.approved(&digest).next().cloned().unwrap_or(contract);
        } else if own == SpecState::Draft {
            self.record(
                DecisionKind::Submit { contract: contract.clone() },
                DecisionOptions::default(),
            )?;
        }
        // The rules from a former name go on record under this one, each as an approval of its own.
        let known = self.decisions.binding_rules();
        let mut rules = self.earlier_rules.clone();
        rules.retain(|old| !known.contains(old) && old != rule);
        rules.extend((rules.is_empty() || !rule.is_empty()).then(|| rule.to_owned()));
        rules.iter().try_for_each(|why| {
            self.record(
                DecisionKind::Approve { contract: contract.clone() },
                DecisionOptions { why, ..voice },
            )
        })
    }

    fn send_back(&mut self, state: SpecState, voice: DecisionOptions<'_>) -> Result<()> {
        let digest = self.contract.digest();
        let is_done = self.decisions.last_ruling().is_some_and(|last| {
            last.digest == digest
                && matches!(last.act, DecisionKind::Return | DecisionKind::Escalate)
        });
        match state {
            SpecState::PendingReview => {}
            _ if is_done => return Ok(()),
            _ => return Err(self.illegal("returned", state)),
        }
        let is_spent = self.decisions.reworks() >= self.case.policy.approval.max_reworks as usize;
        self.record(if is_spent { DecisionKind::Escalate } else { DecisionKind::Return }, voice)?;
        let number = self.decisions.numbered().last().map_or(1, |(number, _)| number);
        let copy = Layout::returned_copy(&self.document.path, number);
        let text = self.document.text.as_str();
        match read_text(self.case.head, &copy)? {
            None => self.new.push((copy, text.to_owned())),
            Some(Ok(kept)) if kept.as_str() == text => {}
            Some(_) => {
                let message = format!("{copy} already exists, and accord never overwrites");
                return Err(Error::refused(message, "move it away, and try again"));
            }
        }
        Ok(())
    }

    fn reject(&mut self, state: SpecState, voice: DecisionOptions<'_>) -> Result<()> {
        match state {
            _ if self.is_ended() && state != SpecState::PendingReview => Ok(()),
            SpecState::Draft | SpecState::Approved => Err(self.illegal("rejected", state)),
            _ => self.record(DecisionKind::Reject, voice),
        }
    }

    fn is_ended(&self) -> bool {
        self.decisions.last_ruling().is_some_and(|last| last.act == DecisionKind::Reject)
    }

    fn illegal(&self, moved: &str, state: SpecState) -> Error {
        let slug = self.document.slug();
        let submit = self.command("submit");
        let approve = self.command("approve");
        let retire = format!("accord retire {slug} --reason TEXT");
        let (why, help) = match state {
            SpecState::Draft | SpecState::PendingReview => {
                ("this version is a draft", format!("put it up for review first: {submit}"))
            }
            SpecState::Approved => (
                "this version is approved",
                format!("edit its contract, which makes a new draft, or drop the work: {retire}"),
            ),
            SpecState::Escalated => (
                "it is escalated, so a person takes over",
                format!("that person runs `{approve}` or `{}`", self.command("reject")),
            ),
            SpecState::Rejected if self.is_ended() => (
                "it was rejected, which ends the work",
                format!(
                    "drop it with `{retire}`; only a changed contract and `{approve}` reopen it"
                ),
            ),
            SpecState::Rejected => (
                "this version was returned",
                format!("change its criteria, scenarios, non-goals or wishes, then: {submit}"),
            ),
        };
        Error::refused(format!("{slug} cannot be {moved}: {why}"), help)
    }

    /// Nobody is asked to decide on a contract that is unsound, or written against nothing.
    pub(super) fn require_ready(&self) -> Result<Oid> {
        let slug = self.document.slug();
        let flaws = self.case.flaws_of(&self.document)?;
        if !flaws.is_empty() {
            let message = format!("{slug} is not ready for review");
            return Err(Error::refused(message, "mend it, then try again").with_findings(flaws));
        }
        let set = format!("say what it was written against: {} --onto REV", self.command("rebase"));
        let repo = &self.project.repo;
        match &self.document.parsed.base_sha {
            None => Err(Error::refused(format!("{slug} has no base_sha"), set)),
            Some(sha) => repo.commit_with_id(sha)?.ok_or_else(|| {
                Error::refused(
                    format!("the base_sha of {slug}, `{sha}`, is not the ID of a commit here"),
                    format!("fetch that commit, or {set}"),
                )
            }),
        }
    }
}
