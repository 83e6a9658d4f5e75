//! The `spec` commands that show or change a spec's approval.

use std::path::PathBuf;

use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Project, Result, Warning};
use accord_run::inspect::SpecInRun;

use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::{describe_log, describe_rebase, describe_spec, describe_state_change};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Submit a spec for review
    #[command(after_help = "Example:\n  accord spec submit account-lockout")]
    Submit(DecisionArgs),
    /// Approve a spec; a comment becomes a rule that the work must follow
    ///
    /// You approve the spec's contract: its requirements, phases, scenarios, non-goals and
    /// base_sha, and the task's wishes. A draft need not be submitted first.
    #[command(after_help = "\
Examples:
  accord spec approve account-lockout --comment \"Log every lock\"
  accord spec approve account-lockout --branch lockout --key ~/.ssh/id_ed25519")]
    Approve(DecisionArgs),
    /// Send a spec back for rework, with a comment
    ///
    /// The returned version is kept beside the spec. After `approval.max_reworks` reworks the next
    /// return escalates: a person takes over.
    #[command(after_help = "\
Example:
  accord spec return account-lockout --comment \"Three attempts, not five\"")]
    Return(DecisionArgs),
    /// Reject a spec, which ends the work on it
    #[command(after_help = "\
Example:
  accord spec reject account-lockout --comment \"The identity service does this\"")]
    Reject(DecisionArgs),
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
    /// Use the spec on this branch, without switching to it; what the command writes is committed there
    #[arg(long, value_name = "B")]
    branch: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct DecisionArgs {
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
    /// The spec, if it is in a run's worktree rather than in this checkout.
    fn spec_in_run(&self, project: &Project) -> Result<Option<SpecInRun>> {
        let (spec, decides) = match self {
            Self::Approve(args) | Self::Return(args) | Self::Reject(args) => (&args.spec, true),
            Self::Show(spec) | Self::Log(spec) => (spec, false),
            Self::Submit(_) | Self::Rebase { .. } => return Ok(None),
        };
        let found = spec.branch.is_none().then(|| SpecInRun::find(project, &spec.spec)).flatten();
        found.as_ref().filter(|_| decides).map(SpecInRun::require_idle).transpose()?;
        Ok(found)
    }
}

pub(crate) fn run(command: &Command, context: &Context) -> Result<Exit> {
    let own = context.project()?;
    let out = &context.out;
    let in_run = command.spec_in_run(&own)?;
    let run = in_run.as_ref().map(|found| found.journal.state()).transpose()?;
    let project = in_run.as_ref().map_or(&own, |found| &found.worktree);
    let decide = |step, args: &DecisionArgs| -> Result<()> {
        let target = Target { digest: args.digest.as_deref(), ..args.spec.target() };
        let why = args.comment.as_deref().unwrap_or_default();
        let key = args.key.as_deref().map(|key| context.absolute_path(key));
        let options = DecisionOptions { reason: why, key: key.as_deref() };
        let changed = approval::decide(project, target, step, options)?;
        in_run.iter().try_for_each(|found| accord_run::hand_over(&own, &found.journal))?;
        if let Some(path) = &changed.overview.ignored {
            let message = format!("git ignores {path}, so its wishes are no part of the contract");
            out.warn(&[Warning::new(
                message,
                "take it out of .gitignore, commit it and decide again",
            )]);
        }
        out.print_result(&changed, || {
            describe_state_change(step, &changed, target.branch, run.as_ref())
        });
        Ok(())
    };
    match command {
        Command::Submit(args) => decide(StateChange::Submit, args)?,
        Command::Approve(args) => decide(StateChange::Approve, args)?,
        Command::Return(args) => decide(StateChange::Return, args)?,
        Command::Reject(args) => decide(StateChange::Reject, args)?,
        Command::Rebase { spec, onto } => {
            let rebased = approval::rebase(project, spec.target(), onto.as_deref())?;
            out.print_result(&rebased, || describe_rebase(&rebased, spec.branch.as_deref()));
        }
        Command::Show(spec) => {
            let shown = approval::show(project, spec.target())?;
            out.print_result(&shown, || describe_spec(&shown.overview, &shown.text));
        }
        Command::Log(spec) => {
            let log = approval::log(project, spec.target())?;
            out.print_result(&log, || describe_log(&log));
        }
    }
    Ok(Exit::Success)
}
