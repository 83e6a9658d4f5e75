//! `resume`, and how every command drives a run and reports where it stopped.

use accord_project::Result;
use accord_run::engine::{Event, State, Status, Wait};
use accord_run::inspect::{DriveOutput, RunSnapshot};
use accord_run::{Journal, PullRequest};

use crate::context::Context;
use crate::output::Exit;
use crate::render::run::{describe_event, describe_pull_request, describe_stop};

pub(crate) fn resume(run: &str, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, run)?;
    let state = accord_run::resume(&project, &journal, &progress(context))?;
    Ok(print_stop(&journal, state, context))
}

/// Works on the run until it waits or ends, and prints where it stopped.
pub(super) fn drive(journal: &Journal, context: &Context) -> Result<Exit> {
    let state = accord_run::drive(&context.project()?, journal, &progress(context))?;
    Ok(print_stop(journal, state, context))
}

/// Drives the run if `resume` is set. Otherwise it prints how far the run is, without waiting for
/// the workers of a shared one.
pub(crate) fn drive_if(resume: bool, journal: &Journal, context: &Context) -> Result<Exit> {
    if resume {
        return drive(journal, context);
    }
    accord_run::hand_over(&context.project()?, journal)?;
    let run = RunSnapshot::with_state(journal, journal.state()?);
    context.out.print_result(&run.summary(), || describe_stop(&run));
    Ok(Exit::Success)
}

/// Prints each event of a run as it happens.
pub(super) fn progress(context: &Context) -> impl Fn(&Event, &State) {
    |event, state| {
        describe_event(event, state).into_iter().for_each(|line| context.out.eprint(line))
    }
}

/// Prints where the run has stopped, and returns the exit code for that.
pub(super) fn print_stop(journal: &Journal, state: State, context: &Context) -> Exit {
    let run = RunSnapshot::with_state(journal, state);
    let pull_request = pending_pull_request(&run, context);
    let preview = pull_request.as_ref().map(describe_pull_request).unwrap_or_default();
    let result = DriveOutput { summary: run.summary(), pull_request: Some(pull_request) };
    context.out.print_result(&result, || preview + &describe_stop(&run));
    match run.state.status() {
        Status::Success => Exit::Success,
        _ if run.has_failed() => Exit::Refused,
        _ => Exit::Waiting,
    }
}

/// The pull request that the run waits to have approved.
fn pending_pull_request(run: &RunSnapshot, context: &Context) -> Option<PullRequest> {
    let Some(Wait::PublishApproval { .. }) = run.state.progress.wait else { return None };
    let draft = context.project().and_then(|it| accord_run::pull_request(&it, &run.journal));
    draft.map_err(|error| context.out.warn(&[error.into()])).ok()
}
