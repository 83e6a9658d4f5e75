use accord_project::Result;
use accord_run::engine::{State, Wait};
use accord_run::{Applied, Journal, PullRequest};
use serde_json::json;

use super::Context;
use crate::output::Exit;
use crate::render::{count, done, safe};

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

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    if args.pr {
        accord_run::request_pr(&project, &journal)?;
        return super::run::drive(&journal, context);
    }
    let applied = accord_run::apply(&project, &journal)?;
    let mut data = json!(applied);
    data["status"] = json!(journal.state()?.status());
    context.out.result(&data, || text(&applied));
    Ok(Exit::Fine)
}

/// The pull request that the run waits to have approved.
pub(super) fn awaited_request(
    journal: &Journal,
    state: &State,
    context: &Context,
) -> Option<PullRequest> {
    let Some(Wait::Outward { .. }) = state.wait else { return None };
    let drafted = context.project().and_then(|project| accord_run::pull_request(&project, journal));
    drafted.map_err(|error| context.out.warn(&[error.into()])).ok()
}

pub(super) fn preview(request: &PullRequest) -> String {
    let base = request.base.as_deref().unwrap_or("the default branch");
    let body: String = request.body.lines().map(|line| format!("  {}\n", safe(line))).collect();
    let place = request.repository.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
    done("To push", format_args!("{} to {}, for {base}{place}", request.head, request.remote))
        + &done("Title", &request.title)
        + &format!("\n{body}\n")
}

fn text(applied: &Applied) -> String {
    let run = &applied.run;
    let branch = &applied.branch;
    let folder = applied.worktree.display();
    let mut text = applied.verdict.map(|verdict| done("Gate", verdict)).unwrap_or_default();
    text += &if applied.changed {
        let files = count(applied.files.len(), "file", "files");
        done("Applied", format_args!("{run} to {branch}: {files} changed"))
    } else {
        done("Unchanged", format_args!("{branch} has {run} already"))
    };
    text.extend(applied.ignored.iter().map(|saved| done("Saved", saved.describe())));
    text + &match &applied.worktree_kept {
        Some(why) => done("Kept", format_args!("the worktree {folder}: {why}")),
        None if applied.changed => done("Removed", format_args!("the worktree {folder}")),
        None => String::new(),
    }
}
