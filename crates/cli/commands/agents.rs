//! `agents`: connects coding agents, and is their Stop hook.

use std::fmt::Display;
use std::io::{IsTerminal, Read, Write};
use std::path::Path;

use accord_project::agents::questions;
use accord_project::agents::stop;
use accord_project::agents::{self, Agent, FileChange, GUIDE, Installed};
use accord_project::results::{AgentAnswerOutput, AgentsInstallOutput};
use accord_project::{Project, Result, Warning};

use super::flags::non_empty;
use crate::assets::ASSETS;
use crate::context::Context;
use crate::output::Exit;
use crate::render::{next_step, status_line};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add accord's MCP server, Stop hook and deny rules to an agent's settings in this project
    #[command(after_help = "\
Examples:
  accord agents install                     for each agent that has files in the repository
  accord agents install codex --agents-md   for Codex, with a few lines in AGENTS.md")]
    Install {
        /// claude, codex or cursor
        #[arg(value_name = "AGENT")]
        agents: Vec<Agent>,
        /// Also add a few lines on accord to AGENTS.md
        #[arg(long)]
        agents_md: bool,
    },
    /// Remove what `install` added
    #[command(after_help = "\
Examples:
  accord agents uninstall          for every agent
  accord agents uninstall cursor")]
    Uninstall {
        /// claude, codex or cursor
        #[arg(value_name = "AGENT")]
        agents: Vec<Agent>,
    },
    /// Answer a question that an agent asked outside a run
    #[command(after_help = "\
Examples:
  accord agents answer 1 \"Lock it for 15 minutes\"")]
    Answer {
        /// The question's number in `accord status`
        id: u32,
        /// Your answer
        #[arg(value_parser = non_empty)]
        text: String,
    },
    /// Run as the Stop hook: send the agent back to work if the gate refuses
    #[command(after_help = "\
The agent starts this with a JSON object on stdin, and reads one from stdout. It always exits 0.

Examples:
  accord agents stop claude --limit 5")]
    Stop {
        /// claude, codex or cursor
        agent: Agent,
        /// How many times in a row the agent may be sent back
        #[arg(long, value_name = "N", default_value_t = 3)]
        limit: u32,
    },
}

pub(crate) fn run(command: Command, context: &Context) -> Result<Exit> {
    let out = &context.out;
    match command {
        Command::Install { agents, agents_md } => {
            let mut outcome = agents::install(&context.project()?, &agents, agents_md)?;
            if !cfg!(feature = "serve") {
                let message =
                    "this accord was built without `mcp`, so only the hook will work here";
                outcome.warnings.push(Warning::new(message, "build it with the feature `serve`"));
            }
            out.warn(&outcome.warnings);
            out.print_result(&AgentsInstallOutput::from(&outcome), || describe_install(&outcome));
        }
        Command::Uninstall { agents } => {
            let outcome = agents::uninstall(&context.project()?, &agents)?;
            out.print_result(&outcome, || {
                if outcome.changed {
                    describe_files(&outcome)
                } else {
                    status_line("Nothing", "to remove")
                }
            });
        }
        Command::Answer { id, text } => {
            let question = questions::answer(&context.project()?, id, &text)?;
            out.print_result(&AgentAnswerOutput { question: &question }, || {
                status_line("Answered", &question.text)
                    + &next_step("tell the agent to go on; its `status` tool gives it the answer")
            });
        }
        Command::Stop { agent, limit } => print_reply(stop_hook(agent, limit, context)),
    }
    Ok(Exit::Success)
}

fn describe_files(outcome: &Installed) -> String {
    let lines = outcome.files.iter().map(|file| match file.action {
        FileChange::Added => status_line("Added", format_args!("{} to {}", file.what, file.path)),
        FileChange::Removed => {
            status_line("Removed", format_args!("{} from {}", file.what, file.path))
        }
        FileChange::Unchanged => {
            status_line("Ready", format_args!("{} has {}", file.path, file.what))
        }
    });
    lines.collect()
}

fn describe_install(outcome: &Installed) -> String {
    let mut text = describe_files(outcome);
    if !outcome.changed {
        return text;
    }
    text.extend(outcome.agents.iter().map(|agent| next_step(agent.first_use())));
    text += &next_step(
        "commit these files; a teammate needs accord on PATH, or its git hooks installed",
    );
    if !outcome.has_guide {
        text +=
            &format!("\n`accord agents install --agents-md` adds this to AGENTS.md:\n\n{GUIDE}");
    }
    text
}

/// The reply to the agent. This never fails, because an agent takes exit code 2 as "go back to
/// work", with no limit.
fn stop_hook(agent: Agent, limit: u32, context: &Context) -> impl Display {
    let mut input = Vec::new();
    let mut stdin = std::io::stdin();
    if !stdin.is_terminal() {
        // If the read fails, parsing reports it.
        let _ = stdin.read_to_end(&mut input);
    }
    // The agent's working directory may be outside the repository.
    let open = |folder: Option<&Path>| {
        let own = folder.and_then(|folder| Project::open(folder, &ASSETS).ok());
        own.map_or_else(|| context.project(), Ok)
    };
    let (reply, error) = stop::answer(agent, &String::from_utf8_lossy(&input), limit, open);
    error.iter().for_each(|error| context.out.print_error(error));
    reply
}

/// Lets the agent stop. This is the Stop hook's reply to a wrong command line.
pub(crate) fn allow_stop() -> Exit {
    print_reply("{}");
    Exit::Success
}

fn print_reply(reply: impl Display) {
    let _ = writeln!(std::io::stdout(), "{reply}");
}
