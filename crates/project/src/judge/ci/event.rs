//! Reads what a CI job is about from the variables that GitHub Actions or GitLab CI sets.

use serde_json::Value;

use crate::{Error, Result};

/// What a CI job was started for.
pub(super) struct Event {
    pub(super) default_branch: String,
    /// The commit that the job is for, which the checkout must contain.
    pub(super) commit: String,
    /// The branch that the commit comes from. A tag has none.
    pub(super) branch: Option<String>,
    pub(super) trigger: Trigger,
    /// Where the target is, if the job runs in a fork.
    pub(super) upstream: Option<String>,
}

/// What started the job.
pub(super) enum Trigger {
    /// A pull request, a merge request, or its turn in a queue.
    Request { target: String },
    /// A push. A first push, a scheduled run and a manual run have no `before`.
    Push { before: Option<String> },
}

impl Event {
    pub(super) fn from_environment() -> Result<Self> {
        if variable("GITHUB_ACTIONS").is_some() {
            Self::of_github()
        } else if variable("GITLAB_CI").is_some() {
            Self::of_gitlab()
        } else {
            Err(Error::invalid(
                "--ci knows GitHub Actions and GitLab CI, and this is neither",
                MANUAL_HELP,
            ))
        }
    }

    fn of_github() -> Result<Self> {
        let name = required("GITHUB_EVENT_NAME")?;
        let path = required("GITHUB_EVENT_PATH")?;
        if name == "pull_request_target" {
            return Err(Error::invalid(
                "a pull_request_target job checks out the target, and would expose its secrets to \
                 the change's tests",
                "run the workflow on `pull_request`",
            ));
        }
        let unreadable = || Error::invalid(format!("cannot read the event at {path}"), MANUAL_HELP);
        let bytes = std::fs::read(&path).map_err(|error| unreadable().because(error))?;
        let payload: Value =
            serde_json::from_slice(&bytes).map_err(|error| unreadable().because(error))?;
        let field = |pointer: &str| match payload.pointer(pointer).and_then(Value::as_str) {
            Some(text) => Ok(text.to_owned()),
            None => Err(unreadable().because(format!("it has no {pointer}"))),
        };
        let branch_of = |full: String| full.strip_prefix("refs/heads/").map(str::to_owned);
        let (commit, branch, trigger) = if payload["pull_request"].is_object() {
            let target = field("/pull_request/base/ref")?;
            let branch = field("/pull_request/head/ref")?;
            (field("/pull_request/head/sha")?, Some(branch), Trigger::Request { target })
        } else if name == "merge_group" {
            // The base is the target, not `base_sha`: the queue's earlier entries may be merged
            // because this one's checks pass.
            let target = branch_of(field("/merge_group/base_ref")?)
                .ok_or_else(|| unreadable().because("its base_ref is no branch"))?;
            (field("/merge_group/head_sha")?, None, Trigger::Request { target })
        } else {
            let before = (name == "push").then(|| field("/before")).transpose()?;
            (required("GITHUB_SHA")?, branch_of(required("GITHUB_REF")?), Trigger::push(before))
        };
        let default_branch = match &branch {
            // A schedule runs only there.
            Some(branch) if name == "schedule" => branch.clone(),
            _ => field("/repository/default_branch")?,
        };
        Ok(Self { default_branch, commit, branch, trigger, upstream: None })
    }

    fn of_gitlab() -> Result<Self> {
        let request = ["CI_MERGE_REQUEST", "CI_EXTERNAL_PULL_REQUEST"].iter().find_map(|kind| {
            let target = variable(&format!("{kind}_TARGET_BRANCH_NAME"))?;
            Some((variable(&format!("{kind}_SOURCE_BRANCH_NAME")), Trigger::Request { target }))
        });
        let (branch, trigger) = request.unwrap_or_else(|| {
            (variable("CI_COMMIT_BRANCH"), Trigger::push(variable("CI_COMMIT_BEFORE_SHA")))
        });
        let upstream = variable("CI_MERGE_REQUEST_PROJECT_URL")
            .filter(|_| variable("CI_MERGE_REQUEST_PROJECT_ID") != variable("CI_PROJECT_ID"));
        Ok(Self {
            default_branch: required("CI_DEFAULT_BRANCH")?,
            commit: required("CI_COMMIT_SHA")?,
            branch,
            trigger,
            upstream: upstream.map(|url| url + ".git"),
        })
    }
}

impl Trigger {
    /// Both services write "no commit" as zeros.
    fn push(before: Option<String>) -> Self {
        Self::Push { before: before.filter(|id| id.bytes().any(|digit| digit != b'0')) }
    }
}

/// The next step wherever `--ci` cannot work out the change.
pub(super) const MANUAL_HELP: &str =
    "fetch the whole history, and pass `--base REV --head HEAD` in place of --ci";

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name)
        .ok_or_else(|| Error::invalid(format!("--ci needs {name}, which is not set"), MANUAL_HELP))
}
