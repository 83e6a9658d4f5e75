//! The top of the command line. Each command's own flags are beside its code.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::commands::{
    agents, allow, confine, expect, explain, gate, hook, hooks, import, init, job, new, prove,
    rename, retire, review, runs, spec, status,
};
use crate::output::Format;

/// Refuses a merge until the work matches what was asked for.
#[derive(Parser)]
#[command(
    name = "accord",
    bin_name = "accord",
    version,
    after_help = "\
Start here:
  accord init
  accord new \"Account lockout\" --spec-only --criterion \"Five failed logins lock the account\"
  accord spec approve account-lockout
  accord prove

`accord help COMMAND` shows a command's flags and examples.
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
    /// Show each git call and each choice on stderr; in git hooks, set ACCORD_LOG=debug
    #[arg(short, long, global = true, help_heading = "Global options")]
    pub(crate) verbose: bool,
    /// How to print the result; only `gate` has formats besides human and json
    #[arg(long, global = true, default_value = "human", help_heading = "Global options")]
    pub(crate) format: Format,
    #[command(subcommand)]
    pub(crate) command: Command,
}

// The doc comments are the text of `--help`, and `help.rs` puts them in groups.
#[derive(Subcommand)]
pub(crate) enum Command {
    /// Set accord up in this repository: write accord.toml and install the git hooks
    #[command(after_help = "\
Examples:
  accord init
  accord init --xtask --strict
  accord init --approver ~/.ssh/id_ed25519.pub")]
    Init(init::Args),
    /// Start a feature: create the files that say what is asked for
    New(new::Args),
    /// Start a feature from a plan that an agent wrote, or a spec from the tests that you have
    Import(import::Args),
    /// Add, update and check a task's wishes: what the person who asked expects
    #[command(subcommand)]
    Expect(expect::Command),
    /// Write, update and approve a spec: the criteria that the code must meet
    #[command(subcommand)]
    Spec(spec::Command),
    /// Record the REVIEW comments in the code, and resolve them
    #[command(subcommand)]
    Review(review::Command),
    /// Run the tests and checks that specs and wishes cite, and record the results
    Prove(prove::Args),
    /// Give a spec or task another name, and keep its approvals and history
    #[command(after_help = "\
Examples:
  accord rename account-lockout lockout
  accord rename TASK-0004 TASK-0005")]
    Rename(rename::Args),
    /// Drop a spec or task: record why, and delete its files
    ///
    /// A slug drops the spec and its returned copies, and also its PRD and task if no other spec
    /// uses them. An ID drops the task with all its specs. It also works after you have deleted
    /// the files yourself.
    #[command(after_help = "\
Example:
  accord retire account-lockout --reason \"Logins moved to the identity service\"")]
    Retire(retire::Args),
    /// Allow an edit that weakens a spec, wish or setting
    ///
    /// It allows the edits in the file that the gate refuses right now, and prints each one. A
    /// later edit needs a new decision. For accord.toml, it also lets the checks that the change
    /// adds run.
    #[command(after_help = "\
Example:
  accord allow accord.toml --reason \"The latency check is agreed\"")]
    Allow(allow::Args),
    /// Check whether a change may merge
    Gate(gate::Args),
    /// Have a coding agent build a task or a spec, in a worktree of its own
    Run(runs::start::Args),
    /// Continue a run that stopped or was interrupted
    #[command(after_help = "Examples:\n  accord resume account-lockout-1")]
    Resume {
        /// The run, as `accord runs` lists it
        run: String,
    },
    /// Stop a run's agent or checks now, and pause the run
    ///
    /// What the step has written so far is kept. `accord resume` does the step again.
    #[command(after_help = "Example:\n  accord stop account-lockout-1")]
    Stop {
        /// The run, as `accord runs` lists it
        run: String,
    },
    /// List the runs and their status
    #[command(after_help = "Examples:\n  accord runs\n  accord runs --format json")]
    Runs,
    /// Show a run's steps, decisions and cost
    Log(runs::log::Args),
    /// Answer the question that a run's agent asked, and continue the run
    Answer(runs::instruct::AnswerArgs),
    /// Watch a run, and discuss its question with the agent
    Attach(runs::attach::Args),
    /// Give a run an instruction, or tell it when to stop, even while it works
    Note(runs::instruct::NoteArgs),
    /// Open a run's spec, plan or review in your editor
    Edit(runs::edit::Args),
    /// Take a run back to an earlier step, and continue from there
    Redo(runs::instruct::RedoArgs),
    /// Make the choice that a run waits for, such as approve or retry
    Decide(runs::decide::Args),
    /// Bring a run's approved code to the current branch, or open a pull request
    Apply(runs::apply::Args),
    /// List what is still open, or what holds today
    #[command(after_help = "\
Examples:
  accord status
  accord status --all
  accord status src/lockout.rs")]
    Status(status::Args),
    /// Start a local web page for approving specs and code, and watching runs
    #[cfg(feature = "serve")]
    Ui(crate::commands::ui::Args),
    /// Install, check or remove the git hooks
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// Connect Claude Code, Codex or Cursor to accord
    #[command(subcommand)]
    Agents(agents::Command),
    /// Start the MCP server that gives a coding agent accord's tools
    #[cfg(feature = "serve")]
    Mcp(crate::commands::mcp::Args),
    /// Check this clone's set-up, and say how to fix it
    ///
    /// It looks at the config, the hooks in each work tree and their copy of accord, ignored
    /// documents, test runners, signing keys, agent CLIs, the sandbox and Temporal. It changes
    /// nothing. Exit 1 if it finds an error.
    #[command(after_help = "Example:\n  accord doctor")]
    Doctor,
    /// Explain a code that the gate printed, or list all codes
    Explain(explain::Args),
    /// Print a completion script for a shell
    #[command(after_help = "\
Examples:
  accord completions bash >~/.local/share/bash-completion/completions/accord
  accord completions fish >~/.config/fish/completions/accord.fish")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command
    #[command(after_help = "\
Examples:
  accord man | man -l -
  accord man ~/.local/share/man/man1")]
    Man {
        /// The folder to write the pages to [default: print the main page]
        #[arg(value_name = "DIR")]
        pages: Option<PathBuf>,
    },
    /// What the installed hooks call
    #[command(hide = true)]
    Hook(hook::Args),
    /// What accord starts inside a sandbox
    #[command(hide = true)]
    Confine(confine::Args),
    /// What a worker starts to work on a run
    #[command(hide = true)]
    Job(job::Args),
}

impl Command {
    /// Whether it shows or changes a run, which may have moved on elsewhere.
    pub(crate) fn needs_runs(&self) -> bool {
        match self {
            Self::Spec(command) => matches!(command, spec::Command::Approval(_)),
            Self::Review(command) => matches!(command, review::Command::Submit { .. }),
            Self::Resume { .. }
            | Self::Stop { .. }
            | Self::Runs
            | Self::Log(_)
            | Self::Answer(_)
            | Self::Attach(_)
            | Self::Note(_)
            | Self::Edit(_)
            | Self::Redo(_)
            | Self::Decide(_)
            | Self::Apply(_)
            | Self::Status(_) => true,
            _ => false,
        }
    }
}
