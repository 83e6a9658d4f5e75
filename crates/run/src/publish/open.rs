//! The publish step.

use std::time::Duration;

use accord_engine::{Outcome, StepInput};
use accord_formats::one_line;
use accord_git::Checkout;
use accord_project::{Project, Result};
use accord_prove::process::{self, ProcessEnd, ProcessOutput};
use serde_json::Value;

use super::pull_request::PullRequest;

const GH_TIMEOUT: Duration = Duration::from_secs(120);

/// Pushes the commit and opens its pull request. Doing it twice does no harm: the push names one
/// commit, and an open request is reused.
pub(crate) fn publish(
    source: &Project,
    input: &StepInput,
    report: &dyn Fn(&str),
) -> Result<Outcome> {
    let request = PullRequest::draft(source, input)?;
    let top = source.top()?;
    let gh = |args: &[&str], stdin: &str| -> Result<ProcessOutput> {
        let mut command = accord_os::command("gh");
        command.args(args).current_dir(top);
        command.args(request.repository.iter().flat_map(|name| ["--repo", name]));
        Ok(process::watch(command, stdin.as_bytes(), GH_TIMEOUT, &mut |_, _| {})?)
    };
    let fields = "url,headRepositoryOwner";
    let open =
        gh(&["pr", "list", "--head", &request.head, "--state", "open", "--json", fields], "")?;
    if matches!(open.ending, ProcessEnd::NotStarted) {
        let reason =
            format!("{}; install GitHub's `gh`, which opens the pull request", open.stderr);
        return Ok(Outcome::Failed { reason });
    }
    report(&format!("pushing {} to {}", request.head, request.remote));
    // From the user's checkout, so that the hooks are the user's and not the agent's.
    if let Err(error) =
        Checkout::new(top).push_branch(&request.remote, &input.commit, &request.head)
    {
        return Ok(Outcome::Failed { reason: error.message });
    }
    let listed: Vec<Value> = serde_json::from_str(&open.stdout).unwrap_or_default();
    // Another fork may have a branch of the same name.
    let is_own = |found: &&Value| {
        let owners = found["headRepositoryOwner"]["login"].as_str().zip(request.owner.as_ref());
        owners.is_none_or(|(theirs, ours)| theirs.eq_ignore_ascii_case(ours))
    };
    if let Some(url) = listed.iter().find(is_own).and_then(|found| found["url"].as_str()) {
        report("the branch has an open pull request already");
        return Ok(Outcome::Published { url: url.to_owned() });
    }
    let head = match &request.owner {
        Some(owner) if request.is_from_fork => format!("{owner}:{}", request.head),
        _ => request.head.clone(),
    };
    let mut args = vec!["pr", "create", "--head", &head, "--title", &request.title];
    args.extend(request.base.iter().flat_map(|base| ["--base", base]));
    args.extend(["--body-file", "-"]);
    let created = gh(&args, &request.body)?;
    // A failure can follow the address of a request that was opened.
    let url = created.stdout.split_whitespace().rfind(|word| word.starts_with("http"));
    Ok(match (url, created.exit_code()) {
        (Some(url), _) => Outcome::Published { url: url.to_owned() },
        (None, Some(0)) => Outcome::Published { url: one_line(&created.stdout) },
        (None, _) => Outcome::Failed {
            reason: format!(
                "the branch is pushed, but `gh pr create` failed: {}",
                accord_prove::tail(&created.output())
            ),
        },
    })
}
