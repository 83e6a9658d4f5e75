//! The JSON of `init`, `doctor` and `hooks`.

use std::borrow::Cow;

use accord_formats::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;

use crate::hooks::{HookState, HookStatus, Outcome, Recovered, Status};
use crate::setup::doctor::{Diagnosis, Health};
use crate::setup::init::{Initialized, Runner, XtaskSetup};

/// The result of `init`.
#[derive(Serialize, JsonSchema)]
pub struct InitOutput<'a> {
    /// The files that were created or changed.
    written: &'a [RepoPath],
    /// What `cargo xtask` runs.
    #[schemars(extend("enum" = ["none", "alias", "crate", "existing"]))]
    xtask: &'static str,
    /// The test runners that were found.
    runners: &'a [Runner],
    /// Whether the git hooks are installed.
    hooks: bool,
    /// With `--approver`, the name under which the key is listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    approver: Option<&'a str>,
    warnings: Vec<&'a str>,
}

impl<'a> From<&'a Initialized> for InitOutput<'a> {
    fn from(result: &'a Initialized) -> Self {
        Self {
            written: &result.written,
            xtask: match result.xtask {
                XtaskSetup::NoCargo => "none",
                XtaskSetup::Alias => "alias",
                XtaskSetup::Crate => "crate",
                XtaskSetup::Foreign(_) => "existing",
            },
            runners: &result.runners,
            hooks: result.hooks.is_some(),
            approver: result.approver.as_ref().map(|approver| approver.name.as_str()),
            warnings: result.warnings.iter().map(|warning| warning.message.as_str()).collect(),
        }
    }
}

/// The result of `doctor`.
#[derive(Serialize, JsonSchema)]
pub struct DoctorOutput {
    /// Whether no check found an error.
    pub healthy: bool,
    /// What each check found.
    pub checks: Vec<Diagnosis>,
}

impl From<Vec<Diagnosis>> for DoctorOutput {
    fn from(checks: Vec<Diagnosis>) -> Self {
        Self { healthy: checks.iter().all(|check| check.status != Health::Error), checks }
    }
}

/// The result of `hooks install` and `hooks uninstall`.
#[derive(Serialize, JsonSchema)]
pub struct HooksChangeOutput<'a> {
    /// False if there was nothing to do.
    changed: bool,
    /// What else the user should know, such as what became of other hooks.
    notes: &'a [String],
}

impl<'a> From<&'a Outcome> for HooksChangeOutput<'a> {
    fn from(outcome: &'a Outcome) -> Self {
        Self { changed: outcome.changed, notes: &outcome.notes }
    }
}

/// The result of `hooks recover`.
#[derive(Serialize, JsonSchema)]
pub struct HooksRecoverOutput {
    /// False if no refused operation was pending.
    pub recovered: bool,
    /// The ref under which the refused commit is kept.
    pub kept: Option<&'static str>,
}

impl From<Option<Recovered>> for HooksRecoverOutput {
    fn from(recovered: Option<Recovered>) -> Self {
        Self { recovered: recovered.is_some(), kept: recovered.and_then(|it| it.kept) }
    }
}

/// The result of `hooks status`.
#[derive(Serialize, JsonSchema)]
pub struct HooksStatusOutput<'a> {
    /// Whether git will run the gate everywhere.
    healthy: bool,
    hooks: Vec<HookOutput<'a>>,
    /// The copy of accord that the hooks run. Null if it is missing.
    binary: Option<Cow<'a, str>>,
    /// The names and patterns of the protected branches.
    protected: &'a [String],
    /// How often `ACCORD_SKIP` was used.
    skipped: usize,
}

impl<'a> From<&'a Status> for HooksStatusOutput<'a> {
    fn from(status: &'a Status) -> Self {
        Self {
            healthy: status.is_healthy(),
            hooks: status.hooks.iter().map(HookOutput::from).collect(),
            binary: status.has_binary.then(|| status.binary.to_string_lossy()),
            protected: &status.protected,
            skipped: status.skipped.1,
        }
    }
}

/// One hook in one work tree.
#[derive(Serialize, JsonSchema)]
pub struct HookOutput<'a> {
    /// Git's name for the hook.
    hook: &'static str,
    /// Null for a hook that runs when the repository is pushed to.
    worktree: Option<Cow<'a, str>>,
    /// Where git looks for the hook.
    path: Cow<'a, str>,
    /// Whether git will run it.
    #[schemars(extend("enum" = ["active", "not-installed", "displaced"]))]
    pub state: &'static str,
    /// The hook manager that runs it, or what has displaced it. May be empty.
    pub detail: String,
}

impl<'a> From<&'a HookStatus> for HookOutput<'a> {
    fn from(status: &'a HookStatus) -> Self {
        let (state, detail) = match &status.state {
            HookState::Active(manager) => {
                ("active", manager.map(|name| format!("through {name}")).unwrap_or_default())
            }
            HookState::NotInstalled => ("not-installed", String::new()),
            HookState::Displaced(why) => ("displaced", why.clone()),
        };
        Self {
            hook: status.hook.name(),
            worktree: status.work_tree.as_ref().map(|path| path.to_string_lossy()),
            path: status.path.to_string_lossy(),
            state,
            detail,
        }
    }
}
