//! The steps of a run. Each takes a [`StepInput`] and a checkout of its commit, and commits its
//! work.

mod architect;
mod ask;
mod checks;
mod citations;
mod context;
mod finish;
mod goal_checks;
mod guard;

mod open;
pub(crate) mod packet;
mod prompt;
mod prove;
mod red;
mod review;
mod spec;
mod talk;
mod triage;
mod undelivered;

use std::time::Instant;

use accord_engine::{Outcome, Step, StepInput, StepOutput, Usage};
use accord_project::Result;

use context::Context;
pub(crate) use context::Environment;
use prompt::Subject;
pub use talk::Reply;
pub(crate) use talk::talk;

use crate::publish;

/// Does the step in `environment`. Doing it again after a crash does no harm.
pub(crate) fn perform(input: &StepInput, environment: Environment<'_>) -> Result<StepOutput> {
    let began = Instant::now();
    log::debug!("the {} step of {} starts at {}", input.step, input.start.run, input.commit);
    let run: fn(&Context<'_>) -> Result<Outcome> = match input.step {
        Step::Open => open::commit_documents,
        Step::Spec => architect::draft,
        Step::Plan | Step::Tests | Step::Build => {
            |step| step.ask(Subject::Work, |answer| Ok(Outcome::Done { reply: answer.words() }))
        }
        Step::Red => red::require_failing_tests,
        Step::Checks => |step| checks::run(step).map(Outcome::Checked),
        Step::Review => review::review,
        Step::Triage => triage::classify,
        Step::Finish => finish::strip_markers,
        // It pushes from the source checkout, and needs no worktree.
        Step::Publish => {
            let outcome = publish::publish(environment.source, input, environment.report)?;
            let usage = Usage::default().with_duration(began.elapsed());
            return Ok(StepOutput { outcome, usage, commit: input.commit.clone() });
        }
    };
    let step = Context::new(input, environment)?;
    let outcome = run(&step)?;
    let usage = step.usage().with_duration(began.elapsed());
    step.tree.clear_locks()?;
    Ok(StepOutput { outcome, usage, commit: step.tree.commit_all(&commit_subject(input))? })
}

fn commit_subject(input: &StepInput) -> String {
    match input.step {
        Step::Spec => "Draft the spec".into(),
        Step::Tests => "Write the tests".into(),
        Step::Build => format!("Build, round {}", input.iteration),
        Step::Triage => "Record the review's remarks".into(),
        Step::Finish => finish::SUBJECT.into(),
        _ => "Record the results".into(),
    }
}
