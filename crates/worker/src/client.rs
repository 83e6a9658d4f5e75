//! Connecting to Temporal, and what `accord` asks of it.

use std::error::Error;
use std::time::{Duration, SystemTime};

use accord_job::Listeners;
use anyhow::{Context, Result, anyhow};
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::errors::ClientConnectError;
use temporalio_client::tonic::IntoRequest;
use temporalio_client::{Client, ClientOptions, Connection, WorkflowStartOptions};
use temporalio_common::data_converters::RawValue;
use temporalio_common::protos::temporal::api::enums::v1::TaskQueueType;
use temporalio_common::protos::temporal::api::taskqueue::v1::{PollerInfo, TaskQueue};
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeTaskQueueRequest;

use crate::workflow::RunWorkflow;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A worker asks for work at least once a minute. Temporal lists one that is gone for much longer.
const MAX_SILENCE: Duration = Duration::from_secs(90);

/// Connects as `temporal.toml` and the `TEMPORAL_*` variables say.
pub(crate) async fn connect() -> Result<Client> {
    // The cause would quote a line of the file, which may be the one with the key.
    let (connection, options) =
        ClientOptions::load_from_config(LoadClientConfigProfileOptions::default()).ok().context(
            "Temporal's settings cannot be used; check temporal.toml, the TEMPORAL_* variables \
             and the files that they name",
        )?;
    let failed = format!("cannot reach Temporal at {}", connection.target);
    let connected = tokio::time::timeout(CONNECT_TIMEOUT, Connection::connect(connection)).await;
    let connected = connected.context(failed.clone())?.map_err(cause).context(failed)?;
    Ok(Client::new(connected, options)?)
}

/// What went wrong, in words. The SDK's own message is a dump of its types.
fn cause(error: ClientConnectError) -> anyhow::Error {
    let error: anyhow::Error = match error {
        ClientConnectError::SystemInfoCallError(status) if status.source().is_none() => {
            anyhow!("{}: {}", status.code(), status.message())
        }
        ClientConnectError::SystemInfoCallError(status) => status.into(),
        other => other.into(),
    };
    anyhow!("{}", error.root_cause())
}

/// Signals the run's workflow, which is started if it is not running.
pub(crate) async fn wake(queue: &str, run: String) -> Result<()> {
    let options = WorkflowStartOptions::new(queue, format!("{queue}.{run}")).build();
    let (signal, nothing) = (RunWorkflow::human_verdict, RawValue::new(Vec::new()));
    let client = connect().await?;
    let sent = client.signal_with_start_workflow(RunWorkflow::run, run, signal, nothing, options);
    sent.await.map(drop).context("Temporal did not take the signal")
}

/// The workers that take work from `queue`.
pub(crate) async fn listeners(queue: String) -> Result<Listeners> {
    let client = connect().await?;
    let request = DescribeTaskQueueRequest {
        namespace: client.options().namespace.clone(),
        task_queue: Some(TaskQueue { name: queue, ..TaskQueue::default() }),
        // A worker whose steps fill all its slots still asks for workflow tasks.
        task_queue_type: TaskQueueType::Workflow.into(),
        ..DescribeTaskQueueRequest::default()
    };
    let mut service = client.connection().workflow_service();
    let described = service.describe_task_queue(request.into_request()).await;
    let pollers = described.context("Temporal did not describe the queue")?.into_inner().pollers;
    let is_recent = |poller: &PollerInfo| {
        let last = poller.last_access_time.and_then(|time| SystemTime::try_from(time).ok());
        last.and_then(|last| last.elapsed().ok()).is_none_or(|silence| silence < MAX_SILENCE)
    };
    Ok(Listeners {
        workers: pollers.into_iter().filter(is_recent).map(|poller| poller.identity).collect(),
    })
}
