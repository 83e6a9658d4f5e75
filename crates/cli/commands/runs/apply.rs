//! `apply`: brings a run's approved code to the current branch, or opens a pull request.

use accord_project::Result;
use accord_run::inspect::ApplyOutput;
use accord_run::{Applied, Journal};

use crate::context::Context;
use crate::output::Exit;
use crate::render::{count, status_line};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord apply account-lockout-1       to the current branch
  accord apply account-lockout-1 --pr  push it, and open a pull request")]
pub(crate) struct Args {
    /// A run whose code is approved
    run: String,
    /// Push the run's branch and open a pull request with `gh`; the checkout stays as it is
    #[arg(long)]
    pr: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    if args.pr {
        accord_run::request_pr(&project, &journal)?;
        return super::drive::drive(&journal, context);
    }
    let applied = accord_run::apply(&project, &journal)?;
    let result = ApplyOutput { applied: &applied, status: journal.state()?.status() };
    context.out.print_result(&result, || describe(&applied));
    Ok(Exit::Success)
}

fn describe(applied: &Applied) -> String {
    let run = &applied.run;
    let branch = &applied.branch;
    let folder = applied.worktree.display();
    let mut text = applied.verdict.map(|verdict| status_line("Gate", verdict)).unwrap_or_default();
    text += &if applied.changed {
        let files = count(applied.files.len(), "file", "files");
        status_line("Applied", format_args!("{run} to {branch}: {files} changed"))
    } else {
        status_line("Unchanged", format_args!("{branch} has {run} already"))
    };
    text.extend(applied.ignored.iter().map(|saved| status_line("Saved", saved.describe())));
    text + &match &applied.worktree_kept {
        Some(why) => status_line("Kept", format_args!("the worktree {folder}: {why}")),
        None if applied.changed => status_line("Removed", format_args!("the worktree {folder}")),
        None => String::new(),
    }
}
