//! The top of the command line. Each command's own flags are beside its code.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::commands::{
    allow, apply, attach, expect, gate, hook, hooks, import, init, new, prove, retire, review, run,
    runs, spec, status, steer,
};

/// Refuses a merge until the work matches what was asked for.
#[derive(Parser)]
#[command(
    name = "accord",
    bin_name = "accord",
    version,
    after_help = "\
Start here:
  accord init
  accord new \"Account lockout\" --criterion \"Five failed logins lock the account\"
  accord gate

Exit codes: 0 fine, 1 refused or failed, 2 could not judge, 3 a run waits for a person."
)]
pub(crate) struct Cli {
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        default_value = ".",
        hide_default_value = true,
        help_heading = "Global options"
    )]
    pub(crate) folder: PathBuf,
    /// When to use colour
    #[arg(
        long,
        value_name = "WHEN",
        global = true,
        default_value = "auto",
        help_heading = "Global options"
    )]
    pub(crate) color: clap::ColorChoice,
    /// How to print the result; all but human and json are for `gate` alone
    #[arg(long, global = true, default_value = "human", help_heading = "Global options")]
    pub(crate) format: Format,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Human,
    Json,
    Github,
    Sarif,
    Junit,
    Markdown,
    Html,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write accord.toml, wire `cargo xtask` and install the git hooks
    #[command(after_help = "\
Examples:
  accord init
  accord init --xtask --strict")]
    Init(init::Args),
    /// Write down a feature: its request, wishes, PRD and spec
    New(new::Args),
    /// Turn a plan into a PRD, a spec and wishes
    Import(import::Args),
    /// Keep a task's wishes
    #[command(subcommand)]
    Expect(expect::Command),
    /// Keep a spec
    #[command(subcommand)]
    Spec(spec::Command),
    /// Turn REVIEW comments into items, and close them
    #[command(subcommand)]
    Review(review::Command),
    /// Run the tests and checks that the work cites, and record the results
    Prove(prove::Args),
    /// Decide that a spec or task is dropped, and delete its files
    ///
    /// A slug means the spec, its returned copies, and its PRD and task unless another spec uses
    /// them. An ID means the task with all its specs. The files may be deleted already.
    #[command(after_help = "\
Example:
  accord retire account-lockout --reason \"Logins moved to the identity service\"")]
    Retire(retire::Args),
    /// Decide that what the ratchet refuses in a file may merge
    ///
    /// It covers what the gate refuses at this moment, and prints each thing. For accord.toml it
    /// also lets the change's own checks run.
    #[command(after_help = "\
Example:
  accord allow accord.toml --reason \"The latency check is agreed\"")]
    Allow(allow::Args),
    /// Judge a change: may it merge?
    Gate(gate::Args),
    /// Drive a coding agent from a task or a spec to approved code
    Run(run::Args),
    /// Go on with a run that stopped or was interrupted
    #[command(after_help = "Examples:\n  accord resume account-lockout-1")]
    Resume { run: String },
    /// List the runs, and where each stands
    #[command(after_help = "Examples:\n  accord runs\n  accord runs --format json")]
    Runs,
    /// Show a run's steps and decisions, beside the last run of its spec
    Log(runs::LogArgs),
    /// Answer an agent's question, and go on
    Answer(steer::AnswerArgs),
    /// Follow a run, and talk its question over with the agent
    Attach(attach::Args),
    /// Give a run a rule or set a switch, also while it works
    Note(steer::NoteArgs),
    /// Write your own version of a run's spec, plan or review
    Edit(steer::EditArgs),
    /// Take a run back to a step, and go on from there
    Redo(steer::RedoArgs),
    /// Answer what a run waits for, and go on
    Decide(run::DecideArgs),
    /// Bring a run's approved result to the current branch, or open a pull request for it
    Apply(apply::Args),
    /// Show each open task, spec and review item
    #[command(after_help = "\
Examples:
  accord status
  accord status --all")]
    Status(status::Args),
    /// Serve a page for approving specs and code, and following runs
    #[cfg(feature = "serve")]
    Ui(crate::commands::ui::Args),
    /// Manage the git hooks
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// Connect coding agents: the MCP server and the Stop hook
    #[command(subcommand)]
    Agents(crate::commands::agents::Command),
    /// Serve tools to a coding agent over MCP
    #[cfg(feature = "serve")]
    Mcp(crate::commands::mcp::Args),
    /// Check this clone's setup, and say how to mend it
    ///
    /// It looks at the config, the hooks in each work tree and their copy of accord, ignored
    /// documents, test runners and agent CLIs. It changes nothing. Exit 1 if it finds an error.
    #[command(after_help = "Example:\n  accord doctor")]
    Doctor,
    /// Explain a finding's code, or list all codes
    #[command(after_help = "Example:\n  accord explain incomplete-scope")]
    Explain { code: Option<String> },
    /// Print a completion script for a shell
    #[command(after_help = "\
Examples:
  accord completions bash >~/.local/share/bash-completion/completions/accord
  accord completions fish >~/.config/fish/completions/accord.fish")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write one for each command
    #[command(after_help = "\
Examples:
  accord man | man -l -
  accord man ~/.local/share/man/man1")]
    Man {
        /// Where to write the pages
        #[arg(value_name = "DIR")]
        pages: Option<PathBuf>,
    },
    /// What the installed hooks call
    #[command(hide = true)]
    Hook(hook::Args),
}

/// For a value that must say something.
pub(crate) fn text(value: &str) -> Result<String, String> {
    if accord_formats::one_line(value).is_empty() {
        Err("it cannot be empty".into())
    } else {
        Ok(value.to_owned())
    }
}
