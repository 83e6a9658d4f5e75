//! Changes a spec's state: from draft to pending review, and on to approved, returned or rejected.

use accord_formats::decision::DecisionKind;
use accord_gate::{Layout, SpecState, read_text};
use serde::Serialize;

use super::overview::Overview;
use super::state_change::StateChange;
use super::transaction::{self, SpecTransaction, Target, Written};
use crate::decisions::decide::DecisionOptions;
use crate::{Error, Oid, Project, Result};

/// The result of a [`StateChange`].
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct StateChanged {
    /// Where the spec stands afterwards.
    #[serde(flatten)]
    pub overview: Overview,
    /// What was written.
    #[serde(flatten)]
    pub written: Written,
}

/// Takes `step` on the spec. A step that was taken already writes nothing.
pub fn decide(
    project: &Project,
    target: Target<'_>,
    step: StateChange,
    options: DecisionOptions<'_>,
) -> Result<StateChanged> {
    step.require_comment(options.reason)?;
    let verb = match step {
        StateChange::Submit => "Submit",
        StateChange::Approve => "Approve",
        StateChange::Return => "Return",
        StateChange::Reject => "Reject",
    };
    let (overview, written) = transaction::write(project, target, verb, |spec| {
        let state = spec.state();
        match step {
            StateChange::Submit => spec.submit(state, options),
            StateChange::Approve => spec.approve(state, options),
            StateChange::Return => spec.send_back(state, options),
            StateChange::Reject => spec.reject(state, options),
        }?;
        spec.overview()
    })?;
    Ok(StateChanged { overview, written })
}

/// Submits an agent's rework, even if a person has decided on the same contract. The rework may
/// differ in its list of files, its routing or its open questions.
pub fn submit_rework(
    project: &Project,
    target: Target<'_>,
    options: DecisionOptions<'_>,
) -> Result<()> {
    let submit = |spec: &mut SpecTransaction<'_>| match spec.state() {
        SpecState::Rejected | SpecState::Approved => spec.submit(SpecState::Draft, options),
        SpecState::Escalated => spec.require_ready().map(drop),
        state => spec.submit(state, options),
    };
    transaction::write(project, target, "Submit", submit).map(drop)
}

impl SpecTransaction<'_> {
    /// The spec's state as the gate sees it, except that a resubmitted rework is pending review.
    pub(super) fn state(&self) -> SpecState {
        let digest = self.contract.digest();
        let is_resubmitted = self.decisions.by_version().last().is_some_and(|(_, last)| {
            last.digest == digest && matches!(last.kind, DecisionKind::Submit { .. })
        });
        match self.decisions.state(&digest) {
            SpecState::Approved | SpecState::Rejected if is_resubmitted => SpecState::PendingReview,
            state => state,
        }
    }

    /// The decisions that a person can make now, the usual one first.
    pub(super) fn offered(&self) -> Result<&'static [StateChange]> {
        use StateChange::{Approve, Reject, Return, Submit};
        Ok(match self.state() {
            state if self.is_unsubmitted(state)? => &[Approve, Return, Reject, Submit],
            SpecState::PendingReview => &[Approve, Return, Reject],
            SpecState::Escalated => &[Approve, Reject],
            SpecState::Rejected if !self.is_turned_down()? => &[Approve],
            SpecState::Draft | SpecState::Rejected | SpecState::Approved => &[],
        })
    }

    /// Whether it is a draft, or was returned and has been reworked without a change of contract.
    fn is_unsubmitted(&self, state: SpecState) -> Result<bool> {
        Ok(state == SpecState::Draft || (self.decisions.is_return(state) && self.is_reworked()?))
    }

    /// Whether a person has returned or rejected this very version.
    fn is_turned_down(&self) -> Result<bool> {
        let state = self.state();
        let own = self.decisions.state_of_version(&self.contract.digest());
        Ok([state, own] == [SpecState::Rejected; 2] && !self.is_unsubmitted(state)?)
    }

    fn submit(&mut self, state: SpecState, options: DecisionOptions<'_>) -> Result<()> {
        if state != SpecState::PendingReview && !self.is_unsubmitted(state)? {
            return Err(self.wrong_state("submitted", state));
        }
        self.require_ready()?;
        self.record_version(state, options).map(drop)
    }

    /// Puts a version that was never submitted on record, so that a later one can be compared with
    /// it. Returns the state afterwards.
    fn record_version(
        &mut self,
        state: SpecState,
        options: DecisionOptions<'_>,
    ) -> Result<SpecState> {
        if !self.is_unsubmitted(state)? {
            return Ok(state);
        }
        self.record(DecisionKind::Submit { contract: self.contract.clone() }, options)?;
        Ok(SpecState::PendingReview)
    }

    /// Fails if this version was turned down, or is not ready for review.
    pub(super) fn require_approvable(&self) -> Result<()> {
        if self.is_turned_down()? {
            return Err(self.wrong_state("approved", SpecState::Rejected));
        }
        self.require_ready().map(drop)
    }

    fn approve(&mut self, state: SpecState, options: DecisionOptions<'_>) -> Result<()> {
        let digest = self.contract.digest();
        let rule = options.reason.trim();
        self.require_approvable()?;
        let mut contract = self.contract.clone();
        if state == SpecState::Approved {
            if rule.is_empty() || self.decisions.binding_rules().iter().any(|old| old == rule) {
                return Ok(());
            }
            // One more rule. The files that decide on a rebase stay those that were approved.
            contract =
                self.decisions.approved_contracts(&digest).next().cloned().unwrap_or(contract);
        }
        // The rules from a former name go on record under this one, each as an approval of its own.
        let known = self.decisions.binding_rules();
        let mut rules = self.earlier_rules.clone();
        rules.retain(|old| !known.contains(old) && old != rule);
        rules.extend((rules.is_empty() || !rule.is_empty()).then(|| rule.to_owned()));
        rules.iter().try_for_each(|why| {
            self.record(
                DecisionKind::Approve { contract: contract.clone() },
                DecisionOptions { reason: why, ..options },
            )
        })
    }

    fn send_back(&mut self, state: SpecState, options: DecisionOptions<'_>) -> Result<()> {
        let digest = self.contract.digest();
        let is_done = self.decisions.last_review().is_some_and(|last| {
            last.digest == digest
                && matches!(last.kind, DecisionKind::Return | DecisionKind::Escalate)
        });
        match self.record_version(state, DecisionOptions::default())? {
            SpecState::PendingReview => {}
            _ if is_done => return Ok(()),
            _ => return Err(self.wrong_state("returned", state)),
        }
        let has_no_rework_left =
            self.decisions.rework_count() >= self.input.policy.approval.max_reworks as usize;
        self.record(
            if has_no_rework_left { DecisionKind::Escalate } else { DecisionKind::Return },
            options,
        )?;
        let number = self.decisions.by_version().last().map_or(1, |(number, _)| number);
        let copy = Layout::returned_copy(&self.document.path, number);
        let text = self.document.text.as_str();
        match read_text(self.input.head, &copy)? {
            None => self.new_files.push((copy, text.to_owned())),
            Some(Ok(kept)) if kept.as_str() == text => {}
            Some(_) => {
                let message = format!("{copy} already exists, and accord never overwrites");
                return Err(Error::refused(message, "move it away, and try again"));
            }
        }
        Ok(())
    }

    fn reject(&mut self, state: SpecState, options: DecisionOptions<'_>) -> Result<()> {
        let state = self.record_version(state, DecisionOptions::default())?;
        match state {
            _ if self.is_rejected() && state != SpecState::PendingReview => Ok(()),
            SpecState::Approved => Err(self.wrong_state("rejected", state)),
            _ => self.record(DecisionKind::Reject, options),
        }
    }

    /// Whether the last decision ended the work. [`SpecState::Rejected`] also covers a return.
    fn is_rejected(&self) -> bool {
        self.decisions.last_review().is_some_and(|last| last.kind == DecisionKind::Reject)
    }

    /// The refusal of a step that `state` does not allow. `verb` is a participle, such as
    /// "approved".
    fn wrong_state(&self, verb: &str, state: SpecState) -> Error {
        let slug = self.document.slug();
        let submit = self.command("submit");
        let approve = self.command("approve");
        let retire = format!("accord retire {slug} --reason TEXT");
        let (why, help) = match state {
            SpecState::Approved => (
                "this version is approved",
                format!("edit its contract, which makes a new draft, or drop the work: {retire}"),
            ),
            SpecState::Escalated => (
                "it is escalated, so a person takes over",
                format!("that person runs `{approve}` or `{}`", self.command("reject")),
            ),
            SpecState::Rejected if self.is_rejected() => (
                "it was rejected, which ends the work",
                format!(
                    "drop it with `{retire}`; only a changed contract and `{approve}` reopen it"
                ),
            ),
            _ => ("this version was returned", format!("rework it, then: {submit}")),
        };
        Error::refused(format!("{slug} cannot be {verb}: {why}"), help)
    }

    /// The spec's base commit. It fails if the spec has errors or no such commit, since nobody
    /// should be asked to review it then.
    pub(super) fn require_ready(&self) -> Result<Oid> {
        let slug = self.document.slug();
        let problems = self.input.errors_before_review(&self.document)?;
        if !problems.is_empty() {
            let message = format!("{slug} is not ready for review");
            return Err(Error::refused(message, "fix it, then try again").with_findings(problems));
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
