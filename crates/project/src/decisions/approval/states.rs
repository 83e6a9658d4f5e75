//! Changes a spec's state: from draft to pending review, and on to approved, returned or rejected.

use accord_formats::decision::DecisionKind;
use accord_gate::{Layout, SpecState, read_text};
use serde::Serialize;

use super::overview::Overview;
use super::transaction::{self, SpecTransaction, Target, Written};
use crate::decisions::decide::DecisionOptions;
use crate::{Error, Oid, Project, Result};

/// A step in the review of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateChange {
    /// Ask a person to review it.
    Submit,
    /// Let it be built.
    Approve,
    /// Send it back for rework.
    Return,
    /// End the work.
    Reject,
}

impl StateChange {
    /// Fails for a return that does not say what must change.
    pub(super) fn require_comment(self, comment: &str) -> Result<()> {
        if self == Self::Return && comment.trim().is_empty() {
            let help = "say with --comment what must change";
            return Err(Error::invalid("a spec is returned with a comment", help));
        }
        Ok(())
    }
}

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
        Ok(spec.overview())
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

    fn submit(&mut self, state: SpecState, options: DecisionOptions<'_>) -> Result<()> {
        match state {
            SpecState::Draft => {
                self.require_ready()?;
                self.record(DecisionKind::Submit { contract: self.contract.clone() }, options)
            }
            SpecState::PendingReview => self.require_ready().map(drop),
            _ => Err(self.wrong_state("submitted", state)),
        }
    }

    /// Fails if this version was turned down, or is not ready for review.
    pub(super) fn require_approvable(&self) -> Result<()> {
        let state = self.state();
        let own = self.decisions.state_of_version(&self.contract.digest());
        if (state, own) == (SpecState::Rejected, SpecState::Rejected) {
            return Err(self.wrong_state("approved", state));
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
        match state {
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
        match state {
            _ if self.is_rejected() && state != SpecState::PendingReview => Ok(()),
            SpecState::Draft | SpecState::Approved => Err(self.wrong_state("rejected", state)),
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
            SpecState::Rejected if self.is_rejected() => (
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
