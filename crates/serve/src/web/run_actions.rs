//! The POST requests that start, decide, instruct and deliver a run.

use accord_formats::delivery::Limits;
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Result};
use accord_run::engine::{Choice, RunId, State, Step, Switch};
use accord_run::inspect::{RunSnapshot, RunSummary};
use accord_run::{Applied, Journal, Request, Source, Submitted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::app::Context;
use super::reply::Reply;
use super::rows::page_path;

/// A run that has just been started.
#[derive(Serialize, JsonSchema)]
pub(super) struct StartReply {
    run: RunId,
    page: String,
}

/// A run after an action.
#[derive(Serialize, JsonSchema)]
pub(super) struct ActionReply {
    #[serde(flatten)]
    summary: RunSummary,
    /// What to tell the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
    /// Whether the message should stay on the screen, because it is a warning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stays: bool,
}

impl ActionReply {
    fn new(journal: &Journal, state: &State) -> Self {
        Self { summary: RunSummary::new(journal, state), message: None, stays: false }
    }
}

/// A run's result that has just been applied.
#[derive(Serialize, JsonSchema)]
pub(super) struct ApplyReply {
    #[serde(flatten)]
    applied: Applied,
    /// What to tell the person.
    message: String,
    /// Whether the message should stay on the screen, because it names files that were kept.
    stays: bool,
}

/// The body that starts a run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewRun {
    /// An approved spec, or a task that has none.
    name: String,
    #[serde(default)]
    autonomous: bool,
}

pub(super) fn start(context: &Context<'_>, form: NewRun) -> Reply<StartReply> {
    let run = start_run(context, &form.name, form.autonomous)?;
    Ok(StartReply { page: page_path("runs", &run), run })
}

/// Starts a run for the spec or task `name`, in the background.
pub(super) fn start_run(context: &Context<'_>, name: &str, autonomous: bool) -> Result<RunId> {
    let source = Source::Named(name);
    let request =
        Request { source, backend: None, max_iterations: None, autonomous, opens_pr: false };
    let journal = accord_run::start(&context.project, &request)?;
    context.app.background.resume(&context.project, &journal)?;
    Ok(journal.id)
}

/// The run that the path names. Refuses if it has changed since the person saw it with `digest`.
fn find_unchanged(context: &Context<'_>, digest: Option<&str>) -> Reply<RunSnapshot> {
    let run = context.find_run()?;
    digest.map_or(Ok(()), |seen| run.require_digest(seen))?;
    Ok(run)
}

/// Continues the run in the background if `state` has a step to do, and replies with `state`.
fn continue_run(context: &Context<'_>, run: &RunSnapshot, state: &State) -> Reply<ActionReply> {
    context.app.background.resume_if_ready(&context.project, &run.journal, state)?;
    Ok(ActionReply::new(&run.journal, state))
}

/// The body that answers what a run waits for.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    choice: String,
    comment: Option<String>,
    digest: Option<String>,
    /// With `skip`: the checks to skip. The default is each one that fails.
    checks: Option<Vec<String>>,
    /// With `add-budget`: the amounts to add. The default is as much again.
    cost_usd: Option<f64>,
    tokens: Option<u64>,
    seconds: Option<u64>,
}

impl Decision {
    fn choice(&self) -> Result<Choice> {
        let Self { cost_usd, tokens, seconds, .. } = *self;
        match self.choice.as_str() {
            // To the run an empty list means all checks, but in a form it means that none is ticked.
            "skip" if self.checks.as_ref().is_some_and(Vec::is_empty) => {
                Err(Error::invalid("no check is chosen", "choose those to go on without"))
            }
            "skip" => Ok(Choice::Skip(self.checks.clone().unwrap_or_default())),
            "add-budget" => Ok(Choice::AddBudget(Limits { cost_usd, tokens, seconds })),
            name => serde_json::from_value(name.into()).map_err(|_| {
                Error::invalid(format!("there is no choice `{name}`"), "a run lists its `choices`")
            }),
        }
    }
}

pub(super) fn decide(context: &Context<'_>, decision: Decision) -> Reply<ActionReply> {
    let choice = decision.choice()?;
    let run = find_unchanged(context, decision.digest.as_deref())?;
    // The run's digest does not cover a contract that was edited in its worktree.
    if let Some(submitted) = Submitted::of(&context.project, run.journal.clone()) {
        let help = format!("POST to /api{}/status", page_path("specs", &submitted.spec));
        return Err(Error::refused("the run waits for a decision on its spec", help).into());
    }
    let why = decision.comment.as_deref().unwrap_or_default();
    let options = DecisionOptions { reason: why, key: context.app.options.key.as_deref() };
    match accord_run::decide(&context.project, &run.journal, choice, options) {
        Ok(state) => continue_run(context, &run, &state),
        Err(error) => {
            // The attempt may have found a person's edits, which the run now has to check.
            let now = context.read_run(run.journal.clone())?;
            if !now.is_driven && now.digest() != run.digest() {
                continue_run(context, &now, &now.state)?;
            }
            Err(error.into())
        }
    }
}

/// The body that gives a run an instruction.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Note {
    text: String,
}

pub(super) fn note(context: &Context<'_>, note: Note) -> Reply<ActionReply> {
    let run = context.find_run()?;
    accord_run::add_note(&context.project, &run.journal, &note.text)?;
    let run = context.read_run(run.journal)?;
    let reply = ActionReply::new(&run.journal, &run.state);
    Ok(ActionReply {
        message: Some(run.fate_of_note()),
        stays: !run.state.has_agent_ahead(),
        ..reply
    })
}

/// The body of an action that needs nothing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Empty {}

pub(super) fn stop(context: &Context<'_>, _: Empty) -> Reply<ActionReply> {
    let journal = context.find_run()?.journal;
    context.app.background.wait_for_start(&journal);
    Ok(ActionReply::new(&journal, &accord_run::stop(&context.project, &journal)?))
}

/// The body that sets a switch.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Setting {
    switch: Switch,
    on: bool,
}

pub(super) fn switch(context: &Context<'_>, Setting { switch, on }: Setting) -> Reply<ActionReply> {
    let run = context.find_run()?;
    accord_run::set_switch(&context.project, &run.journal, switch, on)?;
    Ok(ActionReply::new(&run.journal, &run.journal.state()?))
}

/// The body that takes a run back to a step.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Redo {
    step: Step,
    note: Option<String>,
    digest: Option<String>,
}

pub(super) fn redo(context: &Context<'_>, redo: Redo) -> Reply<ActionReply> {
    let run = find_unchanged(context, redo.digest.as_deref())?;
    let note = redo.note.unwrap_or_default();
    let state = accord_run::redo(&context.project, &run.journal, redo.step, &note)?;
    continue_run(context, &run, &state)
}

/// The body of an action that needs only the digest of the run as the person saw it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seen {
    digest: Option<String>,
}

pub(super) fn resume(context: &Context<'_>, seen: Seen) -> Reply<ActionReply> {
    let run = find_unchanged(context, seen.digest.as_deref())?;
    // This is a decision, so it is made here, where it is known whether a person asks for it.
    if !run.is_driven && run.state.choices().contains(&Choice::Continue) {
        accord_run::end_pause(&context.project, &run.journal)?;
    }
    context.app.background.resume(&context.project, &run.journal)?;
    Ok(ActionReply::new(&run.journal, &run.state))
}

pub(super) fn submit_review(context: &Context<'_>, seen: Seen) -> Reply<ActionReply> {
    let run = find_unchanged(context, seen.digest.as_deref())?;
    continue_run(context, &run, &accord_run::submit_remarks(&context.project, &run.journal)?)
}

pub(super) fn apply(context: &Context<'_>, seen: Seen) -> Reply<ApplyReply> {
    let run = find_unchanged(context, seen.digest.as_deref())?;
    let applied = accord_run::apply(&context.project, &run.journal)?;
    let mut message = format!("Applied to {}.", applied.branch);
    message.extend(applied.ignored.iter().map(|saved| format!(" Saved {}.", saved.describe())));
    message.extend(applied.worktree_kept.iter().map(|why| format!(" The worktree stays: {why}.")));
    let stays = applied.ignored.is_some() || applied.worktree_kept.is_some();
    Ok(ApplyReply { applied, message, stays })
}

pub(super) fn request_pr(context: &Context<'_>, seen: Seen) -> Reply<ActionReply> {
    let run = find_unchanged(context, seen.digest.as_deref())?;
    continue_run(context, &run, &accord_run::request_pr(&context.project, &run.journal)?)
}
