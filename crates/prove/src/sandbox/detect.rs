//! Finds out what this system can confine a command with, by trying it.

use std::env;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use accord_formats::one_line;

use super::caches::find_program;
use super::confine::{Mechanism, Sandbox};
use crate::process::{self, Interrupted};

const TIMEOUT: Duration = Duration::from_secs(60);

/// What was found on this system.
#[derive(Debug)]
pub struct Support {
    /// The best mechanism that works, if any does.
    pub mechanism: Option<Mechanism>,
    /// Why each better one does not.
    pub problems: Vec<String>,
}

/// What this system offers. It is tried once in a process.
pub fn detect() -> Result<&'static Support, Interrupted> {
    static FOUND: OnceLock<Support> = OnceLock::new();
    if let Some(found) = FOUND.get() {
        return Ok(found);
    }
    let mut support = Support { mechanism: None, problems: Vec::new() };
    let mut candidates = Vec::new();
    match env::consts::OS {
        "linux" => {
            match find_program("bwrap") {
                Some(program) => candidates.push(Mechanism::Bubblewrap(program)),
                None => support.problems.push("bubblewrap is not installed".into()),
            }
            candidates.push(Mechanism::Landlock);
        }
        "macos" => candidates.push(Mechanism::Seatbelt),
        other => support.problems.push(format!("accord has no sandbox for {other}")),
    }
    for mechanism in candidates {
        let Some(why) = failure_of(&mechanism)? else {
            support.mechanism = Some(mechanism);
            break;
        };
        support.problems.push(format!("{mechanism} does not start ({why})"));
    }
    log::debug!("sandbox: {support:?}");
    Ok(FOUND.get_or_init(|| support))
}

/// Why a command that does nothing cannot be run under `mechanism`.
fn failure_of(mechanism: &Mechanism) -> Result<Option<String>, Interrupted> {
    let _signals = process::SignalGuard::new();
    let sandbox = match Sandbox::new(mechanism.clone()) {
        Ok(sandbox) => sandbox,
        Err(error) => return Ok(Some(format!("no temporary folder: {error}"))),
    };
    let mut nothing = Command::new("/bin/sh");
    nothing.args(["-c", ":"]).current_dir("/");
    let ran = process::capture(sandbox.confine(nothing), TIMEOUT)?;
    let said = one_line(ran.stderr.lines().next().unwrap_or_default());
    let why = if said.is_empty() { format!("it {}", ran.ending) } else { said };
    Ok((ran.exit_code() != Some(0)).then_some(why))
}
