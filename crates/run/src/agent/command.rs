//! The `command` back end: any program that takes the prompt on stdin.

use accord_engine::Usage;
use accord_project::{Error, Result};
use accord_prove::process::{self, ProcessEnd};
use accord_prove::tail;

use super::answer::Answer;
use super::call::{Call, Ending};
use super::confinement::Confinement;
use super::select::Agent;

/// The agent's line for sh.
pub(super) fn line(agent: &Agent) -> Result<&str> {
    agent.program.as_deref().filter(|line| !line.trim().is_empty()).ok_or_else(|| {
        Error::invalid(
            "the `command` back end has no command",
            "set `command` under `[agent]` in accord.toml",
        )
    })
}

pub(super) fn call(call: &Call<'_>) -> Result<Ending> {
    let mut command = process::shell(line(call.agent)?, call.worktree);
    call.prepare(&mut command);
    command.env("ACCORD_ALLOWED_TOOLS", call.agent.allowed_tools.join(","));
    let command = Confinement::of(call)?.apply(command);
    let ran = process::watch(command, call.prompt.as_bytes(), call.timeout, &mut |_, _| {})?;
    let answer = Answer::in_text(&ran.stdout);
    (call.report_usage)(Usage {
        cost_usd: answer.cost_usd,
        tokens: answer.tokens,
        read_web: answer.read_web,
        millis: 0,
        is_partial: ran.exit_code().is_none(),
    });
    Ok(match ran.ending {
        ProcessEnd::Exited(Some(0)) => Ending::Said(ran.stdout),
        ProcessEnd::TimedOut => Ending::TimedOut,
        ProcessEnd::Exited(Some(code)) => {
            Ending::Failed(format!("it exited with {code}: {}", tail(&ran.output())))
        }
        ProcessEnd::Exited(None) | ProcessEnd::NotStarted => {
            Ending::Failed(format!("it did not run to its end: {}", tail(&ran.output())))
        }
    })
}
