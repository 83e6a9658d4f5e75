//! The choices that each wait offers, and how they are explained to a person.

use accord_formats::delivery::Limits;

use super::state::State;
use crate::types::{Choice, Step, Wait};

impl State {
    /// What a person can answer now, the usual answer first.
    pub fn choices(&self) -> Vec<Choice> {
        let wait = self.progress.wait.as_ref().filter(|_| !self.has_ended());
        wait.map(|wait| self.choices_for(wait)).unwrap_or_default()
    }

    pub(super) fn choices_for(&self, wait: &Wait) -> Vec<Choice> {
        use Choice::{Answer, Approve, Continue, FinishIncomplete, FixByHand, Reject, Return};
        let failing = self.failing_checks();
        let skip = (!failing.is_empty()).then_some(Choice::Skip(failing));
        let fixes =
            [Choice::TestIsWrong, FixByHand].into_iter().chain(skip).chain([Choice::BackToSpec]);
        match wait {
            Wait::SpecApproval { .. } | Wait::CodeApproval => vec![Approve, Return, Reject],
            Wait::SpecEscalated | Wait::PublishApproval { .. } => vec![Approve, Reject],
            Wait::Question { .. } => vec![Answer, Reject],
            Wait::FailingChecks => {
                [Choice::Retry].into_iter().chain(fixes).chain([Reject]).collect()
            }
            Wait::OutOfRounds => {
                let endings = [FinishIncomplete, Reject];
                [Choice::OneMoreRound].into_iter().chain(fixes).chain(endings).collect()
            }
            Wait::OutOfBudget { .. } => {
                vec![Choice::AddBudget(Limits::default()), FinishIncomplete]
            }
            Wait::EditConflict { .. } => vec![Choice::Mine, Choice::Theirs, Choice::Merge],
            Wait::SourcesChanged { .. }
            | Wait::Paused
            | Wait::GoalFile { .. }
            | Wait::StepFailed { .. } => vec![Continue, Reject],
        }
    }

    /// What the choice does, in a few words.
    pub fn effect_of(&self, choice: &Choice) -> &'static str {
        let has_spec = self.start.goal.spec().is_some();
        match (choice, &self.progress.wait) {
            (Choice::Approve, Some(Wait::PublishApproval { .. })) => {
                "push, and open the pull request"
            }
            (Choice::Approve, Some(Wait::CodeApproval)) => "accept it as it stands",
            (Choice::Approve, _) => "accept it as it stands; a --comment binds all later steps",
            (Choice::Return, _) => "send it back to the agent",
            (Choice::Reject, _) if self.rejects_only_pr() => "keep the work on this machine",
            (Choice::Reject, _) => "end the run, and deliver nothing more",
            (Choice::Answer, _) => "give a rule, or an option's number",
            (Choice::Retry, _) => "back to the builder; add a --hint",
            (Choice::TestIsWrong, _) if has_spec => "have the test writer fix it",
            (Choice::TestIsWrong, _) => "have the builder fix the test",
            (Choice::FixByHand, _) => "pause while you fix the worktree",
            (Choice::Skip(_), _) => "go on without the failing checks",
            (Choice::BackToSpec, _) if has_spec => "have the architect rework the spec",
            (Choice::BackToSpec, _) => "pause while you fix the goal file",
            (Choice::OneMoreRound, _) => "give the builder another round; add a --hint",
            (Choice::AddBudget(_), _) => "as much again, or --cost, --tokens, --seconds",
            (Choice::FinishIncomplete, _) => "end the run, marked incomplete",
            (Choice::Mine, _) => "keep your version",
            (Choice::Theirs, _) => "keep the agent's version",
            (Choice::Merge, _) => "merge the two",
            (Choice::Continue, Some(Wait::StepFailed { .. })) => "try the step again",
            (Choice::Continue, _) => "go on",
        }
    }

    /// Whether an agent will read a comment that comes with the choice. Any comment is kept.
    pub fn passes_comment_on(&self, choice: &Choice) -> bool {
        match choice {
            Choice::Reject | Choice::FinishIncomplete => false,
            Choice::Approve => self.has_agent_ahead(),
            Choice::Continue => {
                self.has_agent_ahead()
                    || matches!(self.progress.wait, Some(Wait::SourcesChanged { .. }))
            }
            _ => true,
        }
    }

    /// Whether `Reject` gives up the pull request, and keeps the approved result.
    pub fn rejects_only_pr(&self) -> bool {
        self.progress.step == Step::Publish
            && matches!(
                self.progress.wait,
                Some(Wait::PublishApproval { .. } | Wait::StepFailed { .. } | Wait::Paused)
            )
    }

    /// The command line that makes the choice.
    pub fn command_for(&self, choice: &Choice) -> String {
        let run = &self.start.run;
        match choice {
            Choice::Answer => format!("accord answer {run} TEXT"),
            Choice::Continue => format!("accord resume {run}"),
            _ => format!(
                "accord decide {run} {}{}",
                choice.name(),
                if choice.needs_comment() { " --comment TEXT" } else { "" }
            ),
        }
    }
}
