//! Reaching Temporal. That goes through the `accord-worker` program, which has Temporal's SDK.

use std::process::Command;
use std::time::Duration;

use accord_engine::RunId;
use accord_formats::delivery::EngineKind;
use accord_formats::one_line;
use accord_git::Checkout;
use accord_job::{Listeners, Repository};
use accord_project::setup::doctor::{Diagnosis, Health, Topic};
use accord_project::{Error, Project, Result};
use accord_prove::process::{self, ProcessEnd};

use crate::local::{REFS, unreachable};

const PROGRAM: &str = "accord-worker";
const TIMEOUT: Duration = Duration::from_secs(60);

/// What a worker needs to know of this repository.
pub fn describe_repository(project: &Project) -> Result<Repository> {
    let help = "set `queue` under `[engine]` in accord.toml to letters, digits, `-` and `_`";
    let queue = match project.settings()?.engine.queue {
        Some(queue) => queue,
        None => {
            let first = Checkout::new(project.top()?).first_commit()?.ok_or_else(|| {
                Error::invalid("a shallow clone lacks the commit that names the queue", help)
            })?;
            format!("accord-{first:.12}")
        }
    };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if !queue.starts_with(char::is_alphanumeric) || !queue.chars().all(is_plain) {
        return Err(Error::invalid(format!("`{queue}` cannot name a queue"), help));
    }
    Ok(Repository { queue, state_dir: project.state_dir() })
}

/// Has the run's workflow look at its journal.
pub(super) fn wake(project: &Project, run: &RunId) -> Result<()> {
    let queue = describe_repository(project)?.queue;
    call(&["wake", "--", &queue, run.as_str()]).map(drop).map_err(|error| {
        let message = format!("it is on record, but the workers were not told: {error}");
        Error::failed(message, format!("{}; then: accord resume {run}", error.help))
    })
}

/// The workers that listen for this repository. It fails if Temporal cannot be reached.
pub(super) fn workers(project: &Project) -> Result<Vec<String>> {
    let reply = call(&["listeners", &describe_repository(project)?.queue])?;
    let listeners: Listeners = serde_json::from_str(&reply).map_err(|error| {
        Error::failed(format!("{PROGRAM} is of another version"), "update both").because(error)
    })?;
    Ok(listeners.workers)
}

fn call(args: &[&str]) -> Result<String> {
    let mut command = Command::new(PROGRAM);
    command.args(args);
    let ran = process::watch(command, b"", TIMEOUT, &mut |_, _| {})?;
    match ran.ending {
        ProcessEnd::Exited(Some(0)) => Ok(ran.stdout),
        ProcessEnd::NotStarted => Err(Error::invalid(
            format!("runs on Temporal need the program {PROGRAM}, which is not installed"),
            "in accord's source folder, run `cargo install --locked --path crates/worker`",
        )),
        _ => Err(Error::failed(
            one_line(&ran.stderr),
            "check TEMPORAL_ADDRESS and the other settings of the connection, or start a server \
             to try it out: accord-worker dev",
        )),
    }
}

/// `doctor`'s checks of the remote, of Temporal and of the workers. A local engine has none.
pub fn examine_engine(project: &Project) -> Vec<Diagnosis> {
    let engine = project.settings().map(|settings| settings.engine).unwrap_or_default();
    let (EngineKind::Temporal, Ok(top)) = (engine.kind, project.top()) else { return Vec::new() };
    let remote = Checkout::new(top).remote_ref(&engine.remote, REFS).map_err(unreachable);
    let workers = workers(project).and_then(|names| {
        if names.is_empty() {
            let help = "start one in a clone of this repository: accord-worker serve";
            return Err(Error::failed("Temporal answers, but no worker is listening", help));
        }
        Ok(format!("Temporal answers, and has heard from these workers: {}", names.join(", ")))
    });
    let diagnosis = |found: Result<String>| {
        let (status, message, fix) = match found {
            Ok(message) => (Health::Ok, message, None),
            Err(error) => (Health::Warning, error.message, Some(error.help)),
        };
        Diagnosis { topic: Topic::Engine, status, message, fix }
    };
    [remote.map(|_| "the remote that carries the runs answers".into()), workers]
        .map(diagnosis)
        .into()
}
