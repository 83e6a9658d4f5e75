//! One call of an agent: who takes the role, and what becomes of its answer.

use std::time::Duration;

use accord_formats::delivery::{Limits, Role};
use accord_formats::spec::Route;
use accord_project::Result;
use serde_json::Value;

use super::{Performed, Turn, architect, tests, versions};
use crate::agent::routing::{self, Pick};
use crate::agent::{self, Answer, Call, Ending, agent_for};
use crate::engine::Outcome;

impl Turn<'_> {
    pub(super) fn routing(&self) -> Result<Vec<Route>> {
        Ok(self.spec()?.map(|spec| spec.parsed.routing).unwrap_or_default())
    }

    /// Asks the step's own agent. `then` makes the outcome of an answer that is no question.
    pub(super) fn ask(
        &self,
        values: Value,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Performed {
        let role = self.state.step.role().unwrap_or(Role::Builder);
        self.ask_as(role, routing::pick(&self.routing()?, role), values, then)
    }

    pub(super) fn ask_as(
        &self,
        role: Role,
        pick: Pick,
        values: Value,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Performed {
        let state = self.state;
        let settings = &self.state.start.settings;
        let prompt = self.prompt(role, values)?;
        let limit =
            state.seconds_left().filter(|seconds| *seconds <= settings.agent.timeout.get().into());
        let timeout = Duration::from_secs(limit.unwrap_or(settings.agent.timeout.get().into()));
        let spec = self.spec_path()?;
        let agent = agent_for(&settings.agent, role, pick);
        let call = Call {
            run: &state.start.run,
            role,
            iteration: self.round(role),
            prompt: &prompt,
            worktree: &state.start.worktree,
            spec: spec.as_ref(),
            agent: &agent,
            timeout,
            idle_timeout: Duration::from_secs(settings.agent.idle_timeout.get().into()),
            budget: self.budget(),
            report: self.report,
        };
        let task_files = self.ignored_task_files()?;
        let reply = versions::keep_during(state, self.report, || agent::call(&call));
        // Also after Ctrl-C, or the next attempt would start from the changed files.
        let restored = self.restore_task_files(role, task_files)?;
        let reply = reply?;
        let trespassed = self.tidy_after(role)? || restored;
        if let Some(question) = self.local.journal.take_question() {
            return Ok((Outcome::Asked { question }, reply.usage));
        }
        let outcome = match reply.ending {
            Ending::TimedOut if limit.is_some() => Outcome::OutOfTime,
            Ending::TimedOut => Outcome::Failed {
                reason: format!(
                    "the {role} timed out after {} s, and was stopped",
                    timeout.as_secs()
                ),
            },
            Ending::OverBudget => Outcome::OverBudget,
            Ending::Failed(why) => Outcome::Failed { reason: format!("the {role} failed: {why}") },
            Ending::Said(text) => match Answer::in_text(&text) {
                Answer { question: Some(question), .. } => Outcome::Asked { question },
                // What it judged was not what is there now.
                answer if trespassed && role == Role::Reviewer => then(Answer {
                    verdict: None,
                    reason: "the reviewer changed files, which was undone".into(),
                    ..answer
                })?,
                answer => then(answer)?,
            },
        };
        Ok((outcome, reply.usage))
    }

    /// The cost and tokens that this call may take: a step's, or less if the run has less left.
    fn budget(&self) -> Limits {
        let run = self.state.run_limits;
        let step = self.state.step_limits;
        let spent = self.state.spent.usage;
        let cost = run.cost_usd.map(|limit| limit - spent.cost_usd.unwrap_or_default());
        let tokens = run.tokens.map(|limit| limit.saturating_sub(spent.tokens.unwrap_or_default()));
        Limits {
            cost_usd: cost.into_iter().chain(step.cost_usd).reduce(f64::min),
            tokens: tokens.into_iter().chain(step.tokens).min(),
            seconds: None,
        }
    }

    /// Whether the agent had changed what it may not.
    fn tidy_after(&self, role: Role) -> Result<bool> {
        self.hide_caches()?;
        if role == Role::Architect {
            architect::adopt(self)?;
        }
        let trespassed = self.undo_trespass(role)?;
        if matches!(role, Role::TestWriter | Role::Builder) {
            tests::link(self)?;
        }
        self.write_assumptions(&[])?;
        Ok(trespassed)
    }
}
