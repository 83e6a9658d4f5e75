//! A run as programs see it. Its JSON is a public contract.

use serde_json::{Value, json};

use super::{Choice, State};

impl State {
    pub fn summary(&self) -> Value {
        let choice = |choice: &Choice| json!({ "choice": choice.name(), "command": self.command_for(choice) });
        json!({
            "run": self.start.run,
            "status": self.status(),
            "iterations": self.iteration,
            "worktree": self.start.worktree,
            "branch": self.start.branch,
            "spec": self.start.goal.spec(),
            "acceptanceCoverage": self.checks.as_ref().map_or(&[][..], |checks| &checks.coverage),
            "failed_step": self.failed_step(),
            "reason": self.reason(),
            "waiting_for": self.wait,
            "choices": self.choices().iter().map(choice).collect::<Vec<_>>(),
            "assumptions": self.assumptions(),
            "cost_usd": self.spent.usage.cost_usd,
            "cost_is_partial": self.spent.lacks_cost,
            "tokens": self.spent.usage.tokens,
            "pr": self.pr_url,
        })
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
