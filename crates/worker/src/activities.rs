//! The activities of a run's workflow. Each has one job done, and says what is due next.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use accord_job::{Answer, Job, Next, Task, without_passwords};
use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};

use crate::{accord, nomad};

const HEARTBEAT: Duration = Duration::from_millis(500);

/// The waiting times of a run. A workflow must not read a worker's flags, since it is replayed on
/// other workers, so it learns them from each activity.
#[derive(Clone, Copy, Serialize, Deserialize, clap::Args)]
pub(crate) struct Timing {
    /// Give a step to another worker if its own is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = Self::USUAL.lost_after,
        value_parser = clap::value_parser!(u32).range(3..))]
    pub(crate) lost_after: u32,
    /// Look this often whether a waiting run has a decision of which no signal came
    #[arg(long, value_name = "SECONDS", default_value_t = Self::USUAL.poll,
        value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) poll: u32,
}

impl Timing {
    pub(crate) const USUAL: Self = Self { lost_after: 60, poll: 300 };
}

/// The result of an activity.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) next: Next,
    pub(crate) timing: Timing,
}

/// The activities for one repository. No input can name another.
pub(crate) struct Activities {
    pub(crate) clone: PathBuf,
    pub(crate) timing: Timing,
}

#[activities]
impl Activities {
    /// Does the job on this machine.
    #[activity(name = "work")]
    pub(crate) async fn work(
        self: Arc<Self>,
        ctx: ActivityContext,
        job: Job,
    ) -> Result<Reply, ActivityError> {
        self.attend(&ctx, &job, accord::work(&self.clone, &job, ctx.cancelled())).await
    }

    /// Has Nomad do the job. A retry has the same token, and so waits for the same Nomad job.
    #[activity(name = "dispatch")]
    pub(crate) async fn dispatch(
        self: Arc<Self>,
        ctx: ActivityContext,
        job: Job,
    ) -> Result<Reply, ActivityError> {
        let info = ctx.info();
        let execution = info.workflow_run_id.as_deref().unwrap_or_default();
        let token = format!("{execution}-{}", info.activity_id);
        self.attend(&ctx, &job, nomad::work(&info.task_queue, &token, &job, ctx.cancelled())).await
    }
}

impl Activities {
    /// Waits for `work`, with heartbeats. Temporal retries an error without limit, so a step that
    /// gives no answer is recorded in the run, where the engine counts it.
    async fn attend(
        &self,
        ctx: &ActivityContext,
        job: &Job,
        work: impl Future<Output = Result<Answer>>,
    ) -> Result<Reply, ActivityError> {
        let finished = async {
            let answer = match (work.await?, &job.task) {
                (Err(why), Task::Step(_)) if !ctx.is_cancelled() => {
                    let lost = Job { task: Task::Lost(why), ..job.clone() };
                    accord::work(&self.clone, &lost, ctx.cancelled()).await?
                }
                (answer, _) => answer,
            };
            answer.map_err(|why| anyhow!(why))
        };
        let mut finished = std::pin::pin!(finished);
        let result = loop {
            tokio::select! {
                result = &mut finished => break result,
                () = tokio::time::sleep(HEARTBEAT) => ctx.record_heartbeat(()).await?,
            }
        };
        match result {
            _ if ctx.is_cancelled() => Err(ActivityError::cancelled()),
            Ok(next) => Ok(Reply { next, timing: self.timing }),
            Err(error) => {
                let why = without_passwords(&format!("{error:#}"));
                eprintln!("{}: will try again: {why}", job.run);
                Err(anyhow!(why).into())
            }
        }
    }
}
