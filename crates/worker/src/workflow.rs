//! A run's workflow: a loop that has done whatever the engine says is due.
//!
//! The run's events are in its journal on the git remote, and `accord job` asks the engine. So a
//! history has only names, and a change to the engine cannot break its replay. A change to this
//! file can: it must replay everything in `histories/`.

use std::time::Duration;

use accord_job::{Due, Job, Task};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::workflows::select;
use temporalio_sdk::{
    ActivityCancellationType, ActivityOptions, CancellableFuture, ContinueAsNewOptions,
    SyncWorkflowContext, WorkflowCancellationToken, WorkflowContext, WorkflowResult,
    WorkflowTermination,
};

use crate::activities::{Activities, Reply, Timing};

/// A longer history is replaced by a new one. There is no state to carry over, so that is cheap.
const MAX_EVENTS: u32 = 200;
/// The run's settings limit a step, and heartbeats show a lost one. Temporal wants a limit too.
const MAX_ACTIVITY: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(30);

#[workflow]
#[derive(Default)]
pub(crate) struct RunWorkflow {
    /// Whether a signal has come since the last job began.
    is_woken: bool,
}

#[workflow_methods]
impl RunWorkflow {
    #[run(name = "accord-run")]
    pub(crate) async fn run(ctx: &mut WorkflowContext<Self>, run: String) -> WorkflowResult<Due> {
        let mut job = Job { run, journal: None, task: Task::CatchUp };
        let mut timing = Timing::USUAL;
        let mut on_nomad = false;
        while !ctx.cancellation_token().is_cancelled() {
            if ctx.history_length() > MAX_EVENTS || ctx.continue_as_new_suggested() {
                // The new one begins by catching up, so no signal is lost.
                ctx.continue_as_new(job.run.clone(), ContinueAsNewOptions::default())?;
            }
            ctx.state_mut(|it| it.is_woken = false);
            let options = options(&job, timing, ctx.cancellation_token());
            let reply = if std::mem::take(&mut on_nomad) {
                ctx.execute_activity(Activities::dispatch, job.clone(), options).await
            } else {
                ctx.execute_activity(Activities::work, job.clone(), options).await
            };
            if ctx.cancellation_token().is_cancelled() {
                break;
            }
            let Reply { next, timing: told } = reply?;
            timing = told;
            job.journal = Some(next.journal);
            job.task = match next.due {
                Due::Step { name, on_nomad: is_dispatched } => {
                    on_nomad = is_dispatched;
                    Task::Step(name)
                }
                _ if ctx.state(|it| it.is_woken) => Task::CatchUp,
                Due::Wait => wait(ctx, timing).await,
                end @ Due::End { .. } => return Ok(end),
            };
        }
        job.task = Task::Cancel;
        let options = options(&job, timing, WorkflowCancellationToken::new());
        ctx.execute_activity(Activities::work, job, options).await?;
        Err(WorkflowTermination::cancelled())
    }

    /// Only wakes the workflow. Whatever comes with it is ignored: a decision is read from the
    /// repository.
    #[signal(name = "human_verdict")]
    pub(crate) fn human_verdict(
        &mut self,
        _ctx: &mut SyncWorkflowContext<Self>,
        _ignored: temporalio_common::data_converters::RawValue,
    ) {
        self.is_woken = true;
    }
}

/// Waits for a signal, or until it is time to look without one.
async fn wait(ctx: &WorkflowContext<RunWorkflow>, timing: Timing) -> Task {
    let mut timer = std::pin::pin!(ctx.timer(Duration::from_secs(timing.poll.into())));
    select! {
        _ = ctx.wait_condition(|it| it.is_woken) => {
            timer.cancel();
            Task::CatchUp
        }
        _ = &mut timer => Task::Poll,
    }
}

fn options(job: &Job, timing: Timing, token: WorkflowCancellationToken) -> ActivityOptions {
    let step = if let Task::Step(name) = &job.task { Some(name.clone()) } else { None };
    ActivityOptions::with_start_to_close_timeout(MAX_ACTIVITY)
        .heartbeat_timeout(Duration::from_secs(timing.lost_after.into()))
        .retry_policy(RetryPolicy::builder().maximum_interval(MAX_RETRY_PAUSE).build())
        // The agent is gone before anything else happens.
        .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
        .cancellation_token(token)
        .maybe_summary(step)
        // Through the queue, so that the step goes to any worker that is free.
        .do_not_eagerly_execute(true)
        .build()
}
