//! What is to happen now.

use accord_formats::delivery::PrPolicy;
use accord_formats::wording;

use super::steps::{MAX_STUMBLES, exceeded};
use super::{Choice, Decider, Event, Question, State, Step, Wait};

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Perform(Step),
    /// The run decides by itself, and says so in its journal.
    Record(Box<Event>),
    /// It has ended, or waits for a person.
    Stop,
}

impl State {
    pub fn next(&self) -> Next {
        if self.end.is_some() {
            return Next::Stop;
        }
        let Some(wait) = self.waits_for() else { return Next::Perform(self.step) };
        match self.automatic_answer(&wait) {
            Some((choice, comment)) => {
                Next::Record(Box::new(Event::Decided { choice, comment, by: Decider::Automatic }))
            }
            None => Next::Stop,
        }
    }

    /// The state with the wait that keeps its next step from starting, if there is one.
    /// Only for a run that no process is driving, since a begun step is taken for interrupted.
    pub fn at_rest(mut self) -> Self {
        if self.end.is_none() {
            self.wait = self.waits_for();
        }
        self
    }

    pub(super) fn waits_for(&self) -> Option<Wait> {
        let budget =
            || exceeded(self.run_limits, self.spent.usage).filter(|_| self.step.role().is_some());
        let clash = self.clash.as_ref().filter(|_| self.settlement.is_none());
        (clash.map(|clash| Wait::Clash { files: clash.files.clone() }))
            .or_else(|| self.wait.clone())
            .or_else(|| self.is_paused.then_some(Wait::Paused))
            .or_else(|| {
                budget().map(|what| Wait::OutOfBudget { what: format!("the run took {what}") })
            })
            .or_else(|| self.outward_risk().map(|why| Wait::Outward { why: why.into() }))
    }

    fn outward_risk(&self) -> Option<&'static str> {
        if self.step != Step::Publish || self.may_publish {
            None
        } else if self.is_begun {
            Some("the last attempt was cut off, and its outcome is unknown")
        } else if self.spent.usage.read_web {
            Some("an agent has read from the web")
        } else {
            (self.start.settings.delivery.pr == PrPolicy::Approve)
                .then_some("`delivery.pr` is \"approve\"")
        }
    }

    pub(super) fn answer_to(&self, question: &Question) -> Option<&str> {
        let gist = |text: &str| wording(text).trim_end_matches(['?', '？', ' ']).to_owned();
        let found = self.answered.iter().find(|(text, _)| gist(text) == gist(&question.text));
        found.map(|(_, rule)| rule.as_str())
    }

    /// The seconds that the next agent's call may take, by the step's budget and the run's.
    pub(crate) fn seconds_left(&self) -> Option<u64> {
        let left = |limit: u64| limit.saturating_sub(self.spent.usage.millis / 1000).max(1);
        self.run_limits.seconds.map(left).into_iter().chain(self.step_limits.seconds).min()
    }

    fn automatic_answer(&self, wait: &Wait) -> Option<(Choice, String)> {
        let settings = &self.start.settings;
        let autonomous = settings.autonomous;
        let may_go_on = self.stumbles <= MAX_STUMBLES;
        match wait {
            Wait::SpecApproval { .. } if settings.passes_specs() => {
                Some((Choice::Approve, String::new()))
            }
            Wait::CodeApproval if autonomous || !settings.human.code => {
                Some((Choice::Approve, String::new()))
            }
            Wait::Question { question } if may_go_on => {
                let known = self.answer_to(question);
                let assumed = || question.assumption();
                known
                    .map(str::to_owned)
                    .or_else(|| autonomous.then(assumed))
                    .map(|rule| (Choice::Answer, rule))
            }
            Wait::Question { .. }
            | Wait::OutOfRounds
            | Wait::OutOfBudget { .. }
            | Wait::StepFailed { .. }
            | Wait::SpecEscalated
                if autonomous =>
            {
                Some((Choice::Reject, self.clone().at_rest().reason().unwrap_or_default()))
            }
            _ => None,
        }
    }
}
