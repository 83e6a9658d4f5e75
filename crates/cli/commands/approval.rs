use std::path::PathBuf;

use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Project, Result, Warning};
use accord_run::engine::State;

use super::Context;
use crate::output::Exit;
use crate::render::approval::{describe_log, describe_move, describe_rebase, describe_spec};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Submit a spec for review
    #[command(after_help = "Example:\n  accord spec submit account-lockout")]
    Submit(MoveArgs),
    /// Approve a spec; a comment becomes a rule that the work must follow
    ///
    /// You approve the spec's contract: its requirements, phases, scenarios, non-goals and
    /// base_sha, and the task's wishes. A draft need not be submitted first.
    #[command(after_help = "\
Examples:
  accord spec approve account-lockout --comment \"Log every lock\"
  accord spec approve account-lockout --branch lockout --key ~/.ssh/id_ed25519")]
    Approve(MoveArgs),
    /// Send a submitted spec back for rework, with a comment
    ///
    /// The returned version is kept beside the spec. After `approval.max_reworks` reworks the next
    /// return escalates: a person takes over.
    #[command(after_help = "\
Example:
  accord spec return account-lockout --comment \"Three attempts, not five\"")]
    Return(MoveArgs),
    /// Reject a submitted spec, which ends the work on it
    #[command(after_help = "\
Example:
  accord spec reject account-lockout --comment \"The identity service does this\"")]
    Reject(MoveArgs),
    /// Move a spec's base_sha; it stays approved if none of its listed files changed
    #[command(after_help = "Example:\n  accord spec rebase account-lockout")]
    Rebase {
        #[command(flatten)]
        spec: SpecArgs,
        /// The new base [default: the merge base with the protected branch]
        #[arg(long, value_name = "REV")]
        onto: Option<String>,
    },
    /// Show a spec, its state and the rules from its approval
    #[command(after_help = "Example:\n  accord spec show account-lockout")]
    Show(SpecArgs),
    /// Show every version of a spec, its author and each decision
    #[command(after_help = "Example:\n  accord spec log account-lockout")]
    Log(SpecArgs),
}

#[derive(clap::Args)]
pub(crate) struct SpecArgs {
    /// The spec's slug, such as account-lockout
    #[arg(value_name = "SLUG")]
    spec: String,
    /// Use the spec on this branch, without switching to it; a change is committed there
    #[arg(long, value_name = "B")]
    branch: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct MoveArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// A comment to record with the decision
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    /// The SSH key to sign with [default: git's user.signingkey, where a signature is needed]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Refuse if the spec has changed since `spec show` printed this digest
    #[arg(long, value_name = "HEX")]
    digest: Option<String>,
}

impl SpecArgs {
    fn target(&self) -> Target<'_> {
        Target { spec: &self.spec, branch: self.branch.as_deref(), digest: None }
    }
}

impl Command {
    /// The run that has the spec, and its worktree, unless this checkout's spec is meant.
    fn drafted(&self, project: &Project) -> Result<Option<(State, Project)>> {
        let (spec, decides) = match self {
            Self::Approve(args) | Self::Return(args) | Self::Reject(args) => (&args.spec, true),
            Self::Show(spec) | Self::Log(spec) => (spec, false),
            Self::Submit(_) | Self::Rebase { .. } => return Ok(None),
        };
        let found = spec.branch.is_none().then(|| accord_run::run_with_spec(project, &spec.spec));
        let Some((journal, worktree)) = found.flatten() else { return Ok(None) };
        let run = journal.id.clone();
        if decides && journal.is_driven() {
            return Err(Error::refused(
                format!("the run {run} is at work on this spec"),
                format!("wait until it stops, or steer it: accord note {run} TEXT"),
            ));
        }
        Ok(Some((journal.state()?, worktree)))
    }
}

pub(super) fn run(command: &Command, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let out = &context.out;
    let (run, project) = match command.drafted(&project)? {
        Some((run, worktree)) => (Some(run), worktree),
        None => (None, project),
    };
    let decide = |step, args: &MoveArgs| -> Result<()> {
        let target = Target { digest: args.digest.as_deref(), ..args.spec.target() };
        let why = args.comment.as_deref().unwrap_or_default();
        let key = args.key.as_deref().map(|key| context.typed_path(key));
        let voice = DecisionOptions { why, key: key.as_deref() };
        let moved = approval::decide(&project, target, step, voice)?;
        if let Some(path) = &moved.overview.ignored {
            let message = format!("git ignores {path}, so its wishes are no part of the contract");
            out.warn(&[Warning::new(
                message,
                "take it out of .gitignore, commit it and decide again",
            )]);
        }
        out.result(&moved, || describe_move(step, &moved, target.branch, run.as_ref()));
        Ok(())
    };
    match command {
        Command::Submit(args) => decide(StateChange::Submit, args)?,
        Command::Approve(args) => decide(StateChange::Approve, args)?,
        Command::Return(args) => decide(StateChange::Return, args)?,
        Command::Reject(args) => decide(StateChange::Reject, args)?,
        Command::Rebase { spec, onto } => {
            let rebased = approval::rebase(&project, spec.target(), onto.as_deref())?;
            out.result(&rebased, || describe_rebase(&rebased, spec.branch.as_deref()));
        }
        Command::Show(spec) => {
            let shown = approval::show(&project, spec.target())?;
            out.result(&shown, || describe_spec(&shown.overview, &shown.text));
        }
        Command::Log(spec) => {
            let log = approval::log(&project, spec.target())?;
            out.result(&log, || describe_log(&log));
        }
    }
    Ok(Exit::Fine)
}
