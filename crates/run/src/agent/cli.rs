//! Running an agent CLI: finding it, starting it, following it and ending it.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use accord_engine::Usage;
use accord_formats::delivery::{Backend, Limits};
use accord_project::{Error, Result};
use accord_prove::process::{self, Prepared, ProcessEnd, ProcessOutput};
use accord_prove::tail;

use super::call::{Call, Ending};
use super::confinement::Confinement;
use super::select::Agent;
use super::stream::Stream;
use super::tools::Tools;
use super::{claude, codex, opencode};

/// How long a CLI may take to exit after its final event.
const EXIT_GRACE: Duration = Duration::from_secs(5);
const VERSION_TIMEOUT: Duration = Duration::from_secs(120);

fn command(agent: &Agent) -> Command {
    accord_os::command(agent.program.as_deref().unwrap_or(agent.backend.as_str()))
}

/// What `--version` says, which also shows that the program can be run.
pub(super) fn version(
    agent: &Agent,
    folder: &Path,
    confine: impl Fn(Command) -> Prepared,
) -> Result<String> {
    let backend = agent.backend;
    let mut command = command(agent);
    command.arg("--version").current_dir(folder).env("PWD", folder);
    let ran = process::watch(confine(command), b"", VERSION_TIMEOUT, &mut |_, _| {})?;
    let cause = match ran.ending {
        ProcessEnd::Exited(Some(0)) => {
            return Ok(ran.stdout.trim().lines().last().unwrap_or_default().to_owned());
        }
        ProcessEnd::NotStarted => ran.stderr,
        _ => format!("`--version` failed: {}", tail(&ran.output())),
    };
    let package = match backend {
        Backend::Codex => "@openai/codex",
        Backend::Opencode => "opencode-ai",
        Backend::Claude | Backend::Command => "@anthropic-ai/claude-code",
    };
    Err(Error::invalid(
        format!("the {backend} back end cannot be used: {cause}"),
        format!(
            "install it with `npm install -g {package}`, set its path as `programs.{backend}` \
             under `[agent]` in accord.toml, or choose another with --backend"
        ),
    ))
}

pub(super) fn call(call: &Call<'_>) -> Result<Ending> {
    let agent = call.agent;
    let backend = call.agent.backend;
    let confinement = Confinement::of(call)?;
    let version = version(agent, call.worktree, |command| confinement.apply(command))?;
    let model = agent.model.as_ref().map(|model| format!(", {model}")).unwrap_or_default();
    let name =
        if version.starts_with(backend.as_str()) { String::new() } else { format!("{backend} ") };
    (call.report)(&format!("{name}{version}{model}"));

    let mut command = command(agent);
    let tools = Tools::of(call.role, &agent.allowed_tools);
    call.prepare(&mut command);
    match backend {
        Backend::Claude | Backend::Command => claude::configure(&mut command, call, &tools),
        Backend::Codex => codex::configure(&mut command, call, &tools),
        Backend::Opencode => opencode::configure(&mut command, call, &tools, &version),
    }
    command.args(agent.model.iter().map(|model| format!("--model={model}")));
    let ending = follow(confinement.apply(command), call);
    confinement.keep_login().and(ending)
}

/// Runs the CLI and reports its progress. It is stopped if it is silent or over its budget.
fn follow(command: Prepared, call: &Call<'_>) -> Result<Ending> {
    let mut stream = Stream::of(call.agent.backend);
    let inside = format!("{}/", call.worktree.display());
    let show = |lines: Vec<String>| {
        lines.iter().for_each(|line| (call.report)(&line.replace(&inside, "")))
    };
    let mut last_heard = Duration::ZERO;
    let mut is_idle = false;
    let ran =
        process::supervise(command, call.prompt.as_bytes(), call.timeout, &mut |now, new| {
            if !new.is_empty() {
                last_heard = now;
                show(stream.feed(new));
                (call.report_usage)(stream.usage());
            }
            let patience = if stream.is_over() { EXIT_GRACE } else { call.idle_timeout };
            is_idle = now.saturating_sub(last_heard) >= patience;
            if is_idle || (!stream.is_over() && exceeds(stream.usage(), call.budget)) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
    show(stream.feed(b"\n"));
    (call.report_usage)(stream.usage());

    let was_stopped = ran.ending == ProcessEnd::TimedOut && !stream.is_over();
    Ok(match stream.answer(ran.exit_code() == Some(0)) {
        Ok(text) => Ending::Said(text),
        Err(_) if stream.is_over_budget() => Ending::OverBudget,
        Err(_) if was_stopped && exceeds(stream.usage(), call.budget) => Ending::OverBudget,
        Err(_) if was_stopped && is_idle => Ending::Failed(format!(
            "it said nothing for {} s, and was stopped; `idle_timeout` under `[agent]` sets that \
             limit",
            call.idle_timeout.as_secs()
        )),
        Err(_) if was_stopped => Ending::TimedOut,
        Err(why) if stream.is_over() => Ending::Failed(tail(&why)),
        Err(why) => Ending::Failed(format!("{} ({})", tail(&why), exit_details(&ran))),
    })
}

fn exceeds(used: Usage, budget: Limits) -> bool {
    budget.tokens.is_some_and(|limit| used.tokens > Some(limit))
        || budget.cost_usd.is_some_and(|limit| used.cost_usd > Some(limit))
}

/// How it ended, and what it printed beside its stream: a flag that it does not know, say.
fn exit_details(ran: &ProcessOutput) -> String {
    let exit = ran.exit_code().map_or("no exit code".into(), |code| format!("exit {code}"));
    let plain = ran.stdout.lines().filter(|line| !line.starts_with('{')).chain(ran.stderr.lines());
    match tail(&plain.collect::<Vec<_>>().join("\n")).as_str() {
        "" => exit,
        words => format!("{exit}: {words}"),
    }
}
