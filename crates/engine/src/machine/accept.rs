//! [`State::accept`]: checking a person's command against the state.

use accord_formats::delivery::Limits;

use super::command::{Command, Refusal};
use super::next::Action;
use super::state::State;
use crate::types::{Choice, Decider, Decision, Event, Status, Step, Switch, Wait};

impl State {
    /// The events that carry out `command`. The caller stores and applies them.
    pub fn accept(&self, command: Command) -> Result<Vec<Event>, Refusal> {
        let state = self.clone().at_rest();
        let run = self.start.run.clone();
        let event = match command {
            Command::Decide(decision) => {
                let decision = state.check_decision(decision)?;
                if state.awaits_spec_decision() {
                    return Err(Refusal::SpecDecisionNotStored(run));
                }
                Some(state.decision_event(decision))
            }
            Command::Answer { text, by } => {
                let decision = state.answer(&text, Decider::Person(by))?;
                Some(Event::Decided(state.check_decision(decision)?))
            }
            Command::Resume { by } => {
                state.choices().contains(&Choice::Continue).then(|| continue_event(by))
            }
            Command::Redo { step, note } => {
                let redoable = state.redoable();
                if !redoable.contains(&step) {
                    return Err(Refusal::NothingToRedo { run, step, redoable });
                }
                let skipped = state.instructions.skipped_checks;
                Some(Event::Redo { step, note: note.trim().to_owned(), skipped })
            }
            Command::SubmitRemarks if state.has_code_to_review() => Some(Event::RemarksSubmitted),
            Command::SubmitRemarks => return Err(Refusal::NoCodeToReview(run)),
            Command::RequestPr { by } => state.request_pr(by)?,
            _ if state.has_ended() => return Err(Refusal::Ended(run)),
            Command::Talk { said } => Some(state.talk(said)?),
            Command::Stop { .. } if self.progress.is_stopping => None,
            Command::Stop { by } if self.is_at_work() => Some(Event::StopRequested { by }),
            Command::Stop { .. } => return Err(Refusal::NotWorking(run)),
            Command::Switch { switch: Switch::AskOnFailure, on: false }
                if self.start.settings.always_asks() =>
            {
                return Err(Refusal::AlwaysAsks);
            }
            Command::Note { text } => Some(Event::Note { text }),
            Command::Switch { switch, on } => Some(Event::Switched { switch, on }),
            Command::Edit { edited, by } => Some(Event::Edited { edited, by }),
            Command::Cancel { by, comment } => Some(Event::Cancelled { by, comment }),
        };
        Ok(Vec::from_iter(event))
    }

    /// The decision as it would be recorded, if the run offers its choice. A driver calls this
    /// before it stores anything for the decision in the repository.
    pub fn check_decision(&self, decision: Decision) -> Result<Decision, Refusal> {
        let offered = self.choices();
        if offered.is_empty() {
            let run = self.start.run.clone();
            return Err(Refusal::NotWaiting { run, has_ended: self.has_ended() });
        }
        let choice = intended_choice(decision.choice, &offered)?;
        if offered.iter().all(|offer| offer.name() != choice.name()) {
            return Err(Refusal::NotOffered {
                choice: choice.name().into(),
                reason: self.reason().unwrap_or_default(),
                offered: offered.iter().map(|offer| offer.name().into()).collect(),
            });
        }
        if let Choice::AddBudget(more) = choice {
            self.check_budget(more)?;
        }
        let comment = decision.comment.trim().to_owned();
        if choice.needs_comment() && comment.is_empty() {
            return Err(Refusal::NeedsComment(choice.name().into()));
        }
        // These only supply what a step lacked, and do not say to go on.
        let keeps_pause =
            self.progress.is_to_pause() && matches!(choice, Choice::Answer | Choice::AddBudget(_));
        Ok(Decision { choice, comment, keeps_pause, ..decision })
    }

    /// Refuses unless the state's commit is an approved result without `REVIEW:` comments.
    pub fn check_deliverable(&self) -> Result<(), Refusal> {
        let run = self.start.run.clone();
        let status = self.status();
        if self.is_deliverable() {
            return Ok(());
        }
        let help = match self.choices().first() {
            Some(choice) => self.command_for(choice),
            None if self.has_ended() => format!("see why it ended: accord log {run}"),
            None => format!("accord resume {run}"),
        };
        Err(Refusal::NotApproved { run, status, help })
    }

    fn decision_event(&self, decision: Decision) -> Event {
        if decision.choice == Choice::Reject && self.rejects_only_pr() {
            return Event::PrDropped { by: decision.by.to_string(), comment: decision.comment };
        }
        Event::Decided(decision)
    }

    fn check_budget(&self, more: Limits) -> Result<(), Refusal> {
        if more.cost_usd.is_some_and(|cost| !cost.is_finite() || cost <= 0.0) {
            return Err(Refusal::NoAmount);
        }
        let lacking = self.budget.not_raised_by(more);
        lacking.map_or(Ok(()), |(unit, what)| Err(Refusal::WrongUnit { unit, what }))
    }

    fn is_at_work(&self) -> bool {
        (self.progress.is_started && self.progress.wait.is_none()) || self.next() != Action::Stop
    }

    fn talk(&self, said: String) -> Result<Event, Refusal> {
        if !matches!(self.progress.wait, Some(Wait::Question { .. })) {
            return Err(Refusal::NoQuestion(self.start.run.clone()));
        }
        let reached = self.budget.run_limit_reached();
        reached.map_or(Ok(Event::TalkStarted { said }), |what| Err(Refusal::OutOfBudget(what)))
    }

    fn answer(&self, text: &str, by: Decider) -> Result<Decision, Refusal> {
        if text.trim().is_empty() {
            return Err(Refusal::EmptyAnswer);
        }
        let option = match &self.progress.wait {
            Some(Wait::Question { question }) => question.option(text),
            _ => None,
        };
        Ok(Decision::new(Choice::Answer, option.unwrap_or(text), by))
    }

    /// False before the build step, or triage would start the builder on an unapproved spec.
    fn has_code_to_review(&self) -> bool {
        let progress = &self.progress;
        progress.step >= Step::Build
            && !progress.is_started
            && !matches!(
                progress.wait,
                Some(Wait::SourcesChanged { .. } | Wait::EditConflict { .. })
            )
            && (!self.has_ended() || self.status() == Status::Success)
    }

    /// Gives no event after an interrupted push, so that the run still asks before it pushes again.
    fn request_pr(&self, by: String) -> Result<Option<Event>, Refusal> {
        self.check_deliverable()?;
        let has_pull_request = self.delivery.opens_pr && self.status() == Status::Success;
        Ok(if self.has_ended() && !has_pull_request {
            Some(Event::PrRequested)
        } else {
            matches!(self.progress.wait, Some(Wait::StepFailed { .. })).then(|| continue_event(by))
        })
    }
}

fn continue_event(by: String) -> Event {
    Event::Decided(Decision::new(Choice::Continue, "", Decider::Person(by)))
}

/// The offer that a person means by `typed`. Any of the words for another round will do, and
/// `skip` gets the full names of its checks.
fn intended_choice(typed: Choice, offered: &[Choice]) -> Result<Choice, Refusal> {
    let is_round = |choice: &Choice| matches!(choice, Choice::Retry | Choice::OneMoreRound);
    if (is_round(&typed) || typed == Choice::Return) && !offered.contains(&typed) {
        return Ok(offered.iter().find(|offer| is_round(offer)).cloned().unwrap_or(typed));
    }
    let offer = offered.iter().find(|offer| offer.name() == typed.name());
    let (Choice::Skip(names), Some(Choice::Skip(failing))) = (&typed, offer) else {
        return Ok(typed);
    };
    if names.is_empty() {
        return Ok(Choice::Skip(failing.clone()));
    }
    let full_name = |name: &String| {
        let mut forms = [name.clone(), format!("check:{name}")].into_iter();
        let found = forms.find(|form| failing.contains(form));
        found.ok_or_else(|| Refusal::NotFailing { name: name.clone(), failing: failing.clone() })
    };
    names.iter().map(full_name).collect::<Result<_, _>>().map(Choice::Skip)
}
