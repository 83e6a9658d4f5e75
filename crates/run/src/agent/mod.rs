//! Calling a coding agent, whichever back end it has.

mod action;
mod answer;
mod call;
mod claude;
mod cli;
mod codex;
mod command;
mod confinement;
mod json;
mod opencode;
pub(crate) mod question;
pub(crate) mod routing;
mod select;
mod stream;
mod stream_event;
mod tools;

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::delivery::Backend;
use accord_project::Result;

pub use answer::Answer;
pub(crate) use answer::Verdict;
pub(crate) use call::{Call, Ending};
use select::Agent;
pub(crate) use select::{required_agents, select};
pub use stream::Stream;

/// Runs the agent until it ends or is stopped.
pub(crate) fn call(call: &Call<'_>) -> Result<Ending> {
    match call.agent.backend {
        Backend::Command => command::call(call),
        Backend::Claude | Backend::Codex | Backend::Opencode => cli::call(call),
    }
}

/// Fails unless the program of each of `agents` can be started in `folder`.
pub(crate) fn require_installed(agents: &[Agent], folder: &Path) -> Result<()> {
    let mut seen = BTreeSet::new();
    for agent in agents.iter().filter(|agent| seen.insert((agent.backend, &agent.program))) {
        match agent.backend {
            Backend::Command => command::line(agent).map(drop)?,
            _ => cli::version(agent, folder, Into::into).map(drop)?,
        }
    }
    Ok(())
}
