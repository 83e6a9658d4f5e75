//! `replay`: checks that this version's workflow follows the histories that another has written.

use std::path::PathBuf;

use anyhow::{Context, Result};
use futures::TryStreamExt;
use prost::Message;
use temporalio_client::{Client, UntypedWorkflow, WorkflowExecutionInfo, WorkflowHandle};
use temporalio_common::protos::temporal::api::history::v1::History;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use crate::client;
use crate::workflow::RunWorkflow;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Saved histories, in place of the server's
    #[arg(value_name = "FILE", conflicts_with_all = ["query", "save"])]
    files: Vec<PathBuf>,
    /// Which of the server's workflows to replay
    #[arg(long, default_value = "WorkflowType='accord-run' AND ExecutionStatus='Running'")]
    query: String,
    /// Save each history in this folder, as protobuf
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

/// Starts no activity, and changes nothing on the server.
pub(crate) async fn replay(options: &Options) -> Result<()> {
    let settings = WorkflowReplayerOptions::new().register_workflow::<RunWorkflow>()?;
    let replayer = WorkflowReplayer::new(settings.build())?;
    let check = async |name: &str, history: History| {
        let replayed = replayer.replay_workflow(history.into()).await;
        replayed.with_context(|| format!("{name} does not replay"))?;
        println!("{name} replays");
        anyhow::Ok(())
    };
    for file in &options.files {
        let name = file.display().to_string();
        let read = || anyhow::Ok(History::decode(&*std::fs::read(file)?)?);
        check(&name, read().with_context(|| format!("cannot read {name}"))?).await?;
    }
    if !options.files.is_empty() {
        return Ok(());
    }
    let client = client::connect().await?;
    let mut listed = client.list_workflows(&options.query, Default::default());
    while let Some(found) = listed.try_next().await? {
        let history = fetch(&client, found.id(), found.run_id()).await?;
        if let Some(folder) = &options.save {
            let file = folder.join(format!("{}.binpb", found.run_id()));
            std::fs::write(file, history.encode_to_vec())?;
        }
        check(found.id(), history).await?;
    }
    Ok(())
}

async fn fetch(client: &Client, id: &str, execution: &str) -> Result<History> {
    let info = WorkflowExecutionInfo::builder()
        .namespace(client.options().namespace.clone())
        .workflow_id(id.to_owned())
        .run_id(execution.to_owned());
    let handle = WorkflowHandle::<_, UntypedWorkflow>::new(client.clone(), info.build());
    Ok(History { events: handle.fetch_history(Default::default()).into_events().await? })
}
