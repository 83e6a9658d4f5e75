//! `serve`: a Temporal worker for each repository.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures::future::try_join_all;
use temporalio_client::Client;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::signal::unix::{SignalKind, signal};

use crate::accord;
use crate::activities::{Activities, Timing};
use crate::workflow::RunWorkflow;

/// Workflow tasks only pick the next activity, so many can run at once.
const WORKFLOW_SLOTS: usize = 100;
/// An activity hears that it is cancelled only when it sends a heartbeat.
const MAX_HEARTBEAT_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A clone of each repository to serve. Its files are never changed
    #[arg(default_value = ".", value_name = "CLONE")]
    pub(crate) clones: Vec<PathBuf>,
    /// How many steps to do at once for each repository
    #[arg(long, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    #[command(flatten)]
    timing: Timing,
}

/// Works until a signal comes and the running steps have ended, or until a second signal.
pub(crate) async fn serve(client: Client, options: &Options) -> Result<()> {
    let runtime = Runtime::from_current_tokio(Default::default())?;
    let mut workers: Vec<Worker> = Vec::new();
    for clone in &options.clones {
        let queue = accord::describe(clone).await?.queue;
        ensure!(
            workers.iter().all(|other| other.task_queue() != queue),
            "two of the clones have the queue {queue}; give each repository a `queue` of its own \
             under `[engine]`"
        );
        let slots = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_SLOTS))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(options.jobs.get()))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let settings = WorkerOptions::new(&queue)
            .register_workflow::<RunWorkflow>()?
            .register_activities(Activities { clone: clone.clone(), timing: options.timing })
            .tuner(slots.build())
            .max_heartbeat_throttle_interval(MAX_HEARTBEAT_PAUSE)
            // Histories are short, and with no cache no run waits for a worker that is gone.
            .max_cached_workflows(0);
        workers.push(Worker::new(&runtime, client.clone(), settings.build())?);
        eprintln!("serving {} on the queue {queue}", clone.display());
    }

    let shutdowns: Vec<_> = workers.iter().map(Worker::shutdown_handle).collect();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut asked_to_end = async || {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    };
    let signals = async {
        asked_to_end().await;
        eprintln!("waiting for the running steps; Ctrl-C again ends them");
        shutdowns.iter().for_each(|shutdown| shutdown());
        asked_to_end().await;
    };
    tokio::select! {
        ended = try_join_all(workers.iter_mut().map(Worker::run)) => Ok(ended.map(drop)?),
        () = signals => bail!("the running steps were ended; the next worker does them again"),
    }
}
