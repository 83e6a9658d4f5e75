//! Having a job done as a Nomad batch job.
//!
//! Requests go through `nomad operator api`, so the address, TLS and ACL token are set exactly as
//! for any other `nomad` command.

use std::process::Stdio;
use std::time::Duration;

use accord_job::{Answer, Job};
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const JOB_FILE: &str = include_str!("../step.nomad.hcl");
/// The name of the task in the job file.
const TASK: &str = "step";
/// How much of the end of a failed task's output is shown.
const LOG_BYTES: u32 = 2000;
const POLL: Duration = Duration::from_millis(250);

/// The job file, with the name that a worker of `queue` dispatches to.
pub(crate) fn job_file(queue: &str) -> String {
    JOB_FILE.replacen("job \"accord\"", &format!("job \"{queue}\""), 1)
}

#[derive(Deserialize)]
struct Dispatched {
    #[serde(rename = "DispatchedJobID")]
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Child {
    status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Allocation {
    #[serde(rename = "ID")]
    id: String,
    client_status: String,
    modify_index: u64,
    task_states: Option<std::collections::BTreeMap<String, TaskState>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TaskState {
    events: Option<Vec<TaskEvent>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TaskEvent {
    r#type: String,
    display_message: String,
}

/// Dispatches `job`, and waits for its answer. An error means that Nomad cannot be reached, and
/// the job may still be running. If `cancelled` comes first, the job is stopped.
pub(crate) async fn work(
    name: &str,
    token: &str,
    job: &Job,
    cancelled: impl Future<Output = ()>,
) -> Result<Answer> {
    let body = json!({ "Payload": STANDARD.encode(serde_json::to_vec(job)?) }).to_string();
    let path = format!("/v1/job/{}/dispatch?idempotency_token={}", escaped(name), escaped(token));
    let reply = request("POST", &path, &body).await?;
    let Ok(Dispatched { id }) = serde_json::from_str(&reply) else {
        return Ok(Err(format!(
            "Nomad did not dispatch its job {name}: {reply}; check NOMAD_TOKEN, and register the \
             job that `accord-worker nomad-job` prints"
        )));
    };
    let child = format!("/v1/job/{}", escaped(&id));
    let ended = tokio::select! {
        ended = wait(&child) => ended?,
        () = cancelled => {
            request("DELETE", &child, "").await?;
            wait(&child).await?
        }
    };
    let Some(allocation) = ended else {
        return Ok(Err(format!("the Nomad job {id} was stopped before it began")));
    };
    // A stopped job reads as complete too, so only the file shows that the job was done.
    let result = format!("/v1/client/fs/cat/{}?path=alloc/data/result.json", allocation.id);
    Ok(match serde_json::from_str(&request("GET", &result, "").await?) {
        Ok(answer) => answer,
        Err(_) => {
            Err(format!("the Nomad job {id} left no result: {}", failure(&allocation).await?))
        }
    })
}

/// Waits until the job at `path` has ended. `None` if it never had an allocation.
async fn wait(path: &str) -> Result<Option<Allocation>> {
    let mut index = 0;
    loop {
        let query = format!("{path}/allocations?index={index}&wait=30s");
        match get::<Vec<Allocation>>(&query).await?.pop() {
            Some(it) if ["complete", "failed", "lost"].contains(&it.client_status.as_str()) => {
                return Ok(Some(it));
            }
            Some(running) => index = running.modify_index,
            None if get::<Child>(path).await?.status == "dead" => {
                return Ok(get::<Vec<Allocation>>(&query).await?.pop());
            }
            None => {}
        }
        tokio::time::sleep(POLL).await;
    }
}

/// What Nomad says of how the task ended, and the end of what the task printed.
async fn failure(allocation: &Allocation) -> Result<String> {
    let states = allocation.task_states.iter().flat_map(|states| states.values());
    let events = states.flat_map(|state| state.events.iter().flatten());
    let is_usual = |kind: &str| ["Received", "Task Setup", "Started"].contains(&kind);
    let mut lines = vec![format!("it is {}", allocation.client_status)];
    lines.extend(events.filter(|it| !is_usual(&it.r#type)).map(|it| it.display_message.clone()));
    let logs = format!(
        "/v1/client/fs/logs/{}?task={TASK}&type=stderr&plain=true&origin=end&offset={LOG_BYTES}",
        allocation.id
    );
    Ok(format!("{}. Its log ends:\n{}", lines.join("; "), request("GET", &logs, "").await?))
}

async fn get<T: DeserializeOwned>(path: &str) -> Result<T> {
    let reply = request("GET", path, "").await?;
    serde_json::from_str(&reply).ok().with_context(|| format!("Nomad says: {reply}"))
}

/// The body of Nomad's reply, whatever its status. A refusal is plain text, and no JSON.
async fn request(method: &str, path: &str, body: &str) -> Result<String> {
    let mut command = Command::new("nomad");
    command.args(["operator", "api", "-X", method, path]).kill_on_drop(true).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot start `nomad`; put its CLI on PATH")?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(body.as_bytes()).await?;
    }
    let output = child.wait_with_output().await?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    ensure!(output.status.success(), "cannot reach Nomad: {}", text(&output.stderr));
    Ok(text(&output.stdout))
}

fn escaped(word: &str) -> String {
    utf8_percent_encode(word, NON_ALPHANUMERIC).to_string()
}
