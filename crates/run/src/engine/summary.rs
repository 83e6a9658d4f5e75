//! The command for each of a run's choices, and what it does.

use super::{Choice, State, Wait};

impl State {
    /// What the choice does, in a few words.
    pub fn effect_of(&self, choice: &Choice) -> &'static str {
        let has_spec = self.start.goal.spec().is_some();
        match (choice, &self.wait) {
            (Choice::Approve, Some(Wait::Outward { .. })) => "push, and open the pull request",
            (Choice::Approve, _) => "accept it as it stands; a --comment binds all later steps",
            (Choice::Return, _) => "send it back to the agent",
            (Choice::Reject, Some(Wait::Outward { .. })) => "keep the work on this machine",
            (Choice::Reject, _) => "end the run, and deliver nothing",
            (Choice::Answer, _) => "give a rule, or an option's number",
            (Choice::Retry, _) => "back to the builder; add a --hint",
            (Choice::TestIsWrong, _) if has_spec => "have the test writer mend it",
            (Choice::TestIsWrong, _) => "have the builder mend the test",
            (Choice::FixByHand, _) => "pause while you mend the worktree",
            (Choice::Skip(_), _) => "go on without the failing checks",
            (Choice::BackToSpec, _) if has_spec => "have the architect rework the spec",
            (Choice::BackToSpec, _) => "pause while you mend the goal file",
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

    /// The command line that runs accord with `arguments` in the run's worktree.
    pub fn in_worktree(&self, arguments: &str) -> String {
        let folder = self.start.worktree.to_string_lossy();
        format!("accord -C {} {arguments}", shlex::try_quote(&folder).unwrap_or_default())
    }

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
