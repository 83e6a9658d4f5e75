//! One call of an agent: who takes the role, and what becomes of its answer.

use std::time::Duration;

use accord_engine::Outcome;
use accord_formats::delivery::Role;
use accord_formats::spec::Route;
use accord_project::Result;
use accord_project::author::cite;
use accord_project::judge::gate::Range;

use super::context::Context;
use super::prompt::Subject;
use crate::agent::routing::{self, Pick};
use crate::agent::{self, Answer, Call, Ending, question};
use crate::worktree::versions;

impl Context<'_> {
    /// What the spec says of who takes each role.
    pub(super) fn routing(&self) -> Result<Vec<Route>> {
        Ok(self.spec()?.map(|spec| spec.parsed.routing).unwrap_or_default())
    }

    /// Calls the step's own agent. `then` makes the outcome of an answer that is no question.
    pub(super) fn ask(
        &self,
        subject: Subject<'_>,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Result<Outcome> {
        self.ask_agent(routing::pick(&self.routing()?, self.role()), subject, then)
    }

    /// As [`Context::ask`], with the back end and model of `pick`.
    pub(super) fn ask_agent(
        &self,
        pick: Pick,
        subject: Subject<'_>,
        then: impl FnOnce(Answer) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let input = self.input;
        let role = self.role();
        let settings = &input.start.settings.agent;
        let timeout = u64::from(settings.timeout.get());
        // The budget's limit counts only if it comes before the agent's own timeout.
        let time_budget = input.limits.seconds.filter(|seconds| *seconds <= timeout);
        let spec = self.spec_path()?;
        let call = Call {
            run: &input.start.run,
            role,
            iteration: input.round(),
            prompt: &self.prompt(role, subject)?,
            worktree: self.environment.worktree,
            sandbox: &self.sandbox()?,
            questions: Some(&question::folder(self.environment.logs)),
            spec: spec.as_ref(),
            agent: &agent::select(settings, role, pick, self.environment.source.top()?),
            timeout: Duration::from_secs(time_budget.unwrap_or(timeout)),
            idle_timeout: Duration::from_secs(settings.idle_timeout.get().into()),
            budget: input.limits,
            report: self.environment.report,
            report_usage: &|usage| self.set_usage(usage),
        };
        let task_files = self.ignored_task_files()?;
        let ending =
            versions::keep_during(self.tree, input.step, call.report, || agent::call(&call));
        // Restore even if the call failed, or the next attempt would start from changed files.
        let has_restored = self.restore_task_files(role, task_files)?;
        let ending = ending?;
        let has_undone = self.clean_up_after(role)? || has_restored;
        if let Some(question) = question::take(self.environment.logs) {
            return Ok(Outcome::Asked { question });
        }
        Ok(match ending {
            Ending::TimedOut if time_budget.is_some() => Outcome::OutOfTime,
            Ending::TimedOut => Outcome::Failed {
                reason: format!("the {role} timed out after {timeout} s, and was stopped"),
            },
            Ending::OverBudget => Outcome::OverBudget,
            Ending::Failed(why) => Outcome::Failed { reason: format!("the {role} failed: {why}") },
            Ending::Said(text) => match Answer::in_text(&text) {
                Answer { question: Some(question), .. } => Outcome::Asked { question },
                // Its verdict is about files that are no longer there.
                answer if has_undone && role == Role::Reviewer => then(Answer {
                    verdict: None,
                    reason: "the reviewer changed files, which was undone".into(),
                    ..answer
                })?,
                answer => then(answer)?,
            },
        })
    }

    fn role(&self) -> Role {
        self.input.role.unwrap_or(Role::Builder)
    }

    /// Returns whether the agent had changed something that it may not.
    fn clean_up_after(&self, role: Role) -> Result<bool> {
        self.ignore_caches()?;
        if role == Role::Architect {
            self.rename_new_spec()?;
        }
        let has_undone = self.undo_forbidden_changes(role)?;
        if matches!(role, Role::TestWriter | Role::Builder) {
            let own = self.spec_path()?;
            let range = Range { base: Some(&self.input.start.base), head: None };
            own.map(|own| cite::new_tests(&self.project, &range, &|path| *path == own))
                .transpose()?;
        }
        self.write_assumptions(&[])?;
        Ok(has_undone)
    }
}
