//! Checks what would confine the agents and checks of a run.

use accord_formats::sandbox::SandboxMode;
use accord_prove::sandbox::{Support, detect};

use super::diagnosis::{Diagnosis, Health, Topic};
use crate::judge::gate;
use crate::judge::sandbox::unmerged_settings;
use crate::workspace::sandbox::HOW_TO_GET_ONE;
use crate::{Project, Result};

/// Says which sandbox is in force, or why none is.
pub(super) fn examine(project: &Project) -> Result<Vec<Diagnosis>> {
    let mode = gate::policy(project)?.sandbox.mode;
    let found = match mode {
        SandboxMode::Off => Topic::Sandbox.ok("runs are not confined, as `sandbox.mode` says"),
        _ => describe(detect()?, mode),
    };
    let unmerged = unmerged_settings(project)?
        .map(|warning| Topic::Sandbox.problem(Health::Warning, warning.message, warning.help));
    Ok([found].into_iter().chain(unmerged).collect())
}

fn describe(support: &Support, mode: SandboxMode) -> Diagnosis {
    let why = support.problems.join("; ");
    match &support.mechanism {
        Some(mechanism) => {
            let since = if why.is_empty() { why } else { format!(", since {why}") };
            Topic::Sandbox.ok(format!("runs are confined by {mechanism}{since}"))
        }
        None if mode == SandboxMode::Required => {
            let message = format!("runs require a sandbox, and there is none: {why}");
            Topic::Sandbox.problem(Health::Error, message, HOW_TO_GET_ONE)
        }
        None => {
            let message = format!("runs are not confined: {why}");
            Topic::Sandbox.problem(Health::Warning, message, HOW_TO_GET_ONE)
        }
    }
}
