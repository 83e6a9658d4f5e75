//! Running the `accord` program.

use std::path::Path;
use std::process::Stdio;

use accord_job::{Answer, Job, Repository};
use anyhow::{Context, Result, ensure};
use tokio::process::Command;

const NOT_INSTALLED: &str = "cannot start `accord`; install it, and put it on PATH";

/// `accord job` in `clone`. It starts agents, so it gets none of the servers' credentials.
fn command(clone: &Path) -> Command {
    let mut command = Command::new("accord");
    command.arg("-C").arg(clone).arg("job").env("GIT_TERMINAL_PROMPT", "0");
    command.env("ACCORD_LOG", std::env::var_os("ACCORD_LOG").unwrap_or_else(|| "warn".into()));
    for (name, _) in std::env::vars_os() {
        if ["TEMPORAL_", "NOMAD_"].iter().any(|it| name.to_string_lossy().starts_with(it)) {
            command.env_remove(name);
        }
    }
    command
}

/// Asks for the queue of the repository that `clone` is of.
pub(crate) async fn describe(clone: &Path) -> Result<Repository> {
    let output = command(clone).arg("--describe").output().await.context(NOT_INSTALLED)?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    serde_json::from_slice(&output.stdout).context("`accord` is of another version; update both")
}

/// Does `job` on this machine. If `cancelled` comes first, the job and its agent are ended.
pub(crate) async fn work(
    clone: &Path,
    job: &Job,
    cancelled: impl Future<Output = ()>,
) -> Result<Answer> {
    let folder = tempfile::Builder::new().prefix("accord-job-").tempdir()?;
    let job_file = folder.path().join("job.json");
    let result_file = folder.path().join("result.json");
    std::fs::write(&job_file, serde_json::to_vec(job)?)?;

    let mut command = command(clone);
    command.arg("--ends-with-input").arg("--result").args([&result_file, &job_file]);
    // So that nothing is left of a job that is killed.
    command.env("TMPDIR", folder.path());
    // In its own group, it does not get the Ctrl-C that asks the worker to take no more work.
    command.stdin(Stdio::piped()).process_group(0);
    let mut child = command.spawn().context(NOT_INSTALLED)?;
    // The system closes this even if the worker is killed.
    let input = child.stdin.take();
    let status = tokio::select! {
        status = child.wait() => status?,
        () = cancelled => {
            drop(input);
            child.wait().await?
        }
    };
    let answer = std::fs::read(result_file).ok().and_then(|it| serde_json::from_slice(&it).ok());
    Ok(answer.unwrap_or_else(|| Err(format!("its process ended with {status}"))))
}
