//! What a person does to a run from the page.

use accord_formats::delivery::Limits;
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Result};
use accord_run::engine::{Choice, Event, RunId, State, Step, Switch};
use accord_run::{Request, Source, Submitted};
use serde::Deserialize;
use serde_json::json;

use super::reply::Answer;
use super::run::Run;
use super::{Visit, address, merged};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewRun {
    /// An approved spec, or a task that has none.
    name: String,
    #[serde(default)]
    autonomous: bool,
}

pub(super) fn start(visit: &Visit<'_>, form: NewRun) -> Answer {
    let run = begin(visit, &form.name, form.autonomous)?;
    Ok(json!({ "run": run, "page": address("runs", &run) }))
}

pub(super) fn begin(visit: &Visit<'_>, name: &str, autonomous: bool) -> Result<RunId> {
    let source = Source::Named(name);
    let request =
        Request { source, backend: None, max_iterations: None, autonomous, opens_pr: false };
    let journal = accord_run::start(&visit.project, &request)?;
    visit.app.waker.resume(&visit.project, &journal)?;
    Ok(journal.id)
}

/// The run, if it is as the person saw it.
fn as_seen(visit: &Visit<'_>, digest: Option<&str>) -> Answer<Run> {
    let run = Run::find(visit)?;
    if digest.is_some_and(|seen| seen != run.digest().as_str()) {
        let message = format!("{} has changed since it was read", run.journal.id);
        return Err(Error::refused(message, "reload, read it again, and then decide").into());
    }
    Ok(run)
}

fn go_on(visit: &Visit<'_>, run: &Run, state: &State) -> Answer {
    visit.app.waker.go_on(&visit.project, &run.journal, state)?;
    Ok(state.summary())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    choice: String,
    comment: Option<String>,
    digest: Option<String>,
    /// For `skip`; by default each that fails.
    checks: Option<Vec<String>>,
    /// For `add-budget`; by default as much again.
    cost_usd: Option<f64>,
    tokens: Option<u64>,
    seconds: Option<u64>,
}

impl Decision {
    fn choice(&self) -> Result<Choice> {
        let Self { cost_usd, tokens, seconds, .. } = *self;
        match self.choice.as_str() {
            "skip" if self.checks.as_ref().is_some_and(Vec::is_empty) => {
                Err(Error::cannot("no check is chosen", "choose those to go on without"))
            }
            "skip" => Ok(Choice::Skip(self.checks.clone().unwrap_or_default())),
            "add-budget" if cost_usd.is_some_and(|cost| cost <= 0.0) => {
                Err(Error::cannot("that adds no budget", "give a cost above 0"))
            }
            "add-budget" => Ok(Choice::AddBudget(Limits { cost_usd, tokens, seconds })),
            name => serde_json::from_value(json!(name)).map_err(|_| {
                Error::cannot(format!("there is no choice `{name}`"), "a run lists its `choices`")
            }),
        }
    }
}

pub(super) fn decide(visit: &Visit<'_>, decision: Decision) -> Answer {
    let choice = decision.choice()?;
    let run = as_seen(visit, decision.digest.as_deref())?;
    // The run's digest does not cover a contract that was edited in its worktree.
    if let Some(submitted) = Submitted::of(&visit.project, run.journal.clone()) {
        let help = format!("POST to /api{}/status", address("specs", &submitted.spec));
        return Err(Error::refused("the run waits for a decision on its spec", help).into());
    }
    let why = decision.comment.as_deref().unwrap_or_default();
    let voice = DecisionOptions { why, key: visit.app.options.key.as_deref() };
    match accord_run::decide(&visit.project, &run.journal, choice, voice) {
        Ok(state) => go_on(visit, &run, &state),
        Err(error) => {
            // The attempt may have found a person's edits, which the run now has to check.
            let now = Run::read(visit, run.journal.clone())?;
            if !now.is_driven && now.digest() != run.digest() {
                go_on(visit, &now, &now.state)?;
            }
            Err(error.into())
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Note {
    text: String,
}

pub(super) fn note(visit: &Visit<'_>, note: Note) -> Answer {
    let run = Run::find(visit)?;
    let text = note.text.trim().to_owned();
    if text.is_empty() {
        return Err(Error::cannot("the note is empty", "say what the agent needs to know").into());
    }
    let state = accord_run::tell(&run.journal, &Event::Note { text })?;
    Ok(merged(state.summary(), json!({ "message": "The agent gets the note at its next call." })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Setting {
    switch: Switch,
    on: bool,
}

pub(super) fn switch(visit: &Visit<'_>, Setting { switch, on }: Setting) -> Answer {
    Ok(accord_run::tell(&Run::find(visit)?.journal, &Event::Switched { switch, on })?.summary())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Redo {
    step: Step,
    note: Option<String>,
    digest: Option<String>,
}

pub(super) fn redo(visit: &Visit<'_>, redo: Redo) -> Answer {
    let run = as_seen(visit, redo.digest.as_deref())?;
    let note = redo.note.unwrap_or_default();
    go_on(visit, &run, &accord_run::redo(&visit.project, &run.journal, redo.step, &note)?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seen {
    digest: Option<String>,
}

pub(super) fn resume(visit: &Visit<'_>, seen: Seen) -> Answer {
    let run = as_seen(visit, seen.digest.as_deref())?;
    visit.app.waker.resume(&visit.project, &run.journal)?;
    Ok(run.state.summary())
}

pub(super) fn submit_remarks(visit: &Visit<'_>, seen: Seen) -> Answer {
    let run = as_seen(visit, seen.digest.as_deref())?;
    go_on(visit, &run, &accord_run::submit_remarks(&visit.project, &run.journal)?)
}

pub(super) fn apply(visit: &Visit<'_>, seen: Seen) -> Answer {
    let run = as_seen(visit, seen.digest.as_deref())?;
    let applied = accord_run::apply(&visit.project, &run.journal)?;
    let mut message = format!("Applied to {}.", applied.branch);
    message.extend(applied.ignored.iter().map(|saved| format!(" Saved {}.", saved.describe())));
    message.extend(applied.worktree_kept.iter().map(|why| format!(" The worktree stays: {why}.")));
    let has_news = applied.ignored.is_some() || applied.worktree_kept.is_some();
    Ok(merged(&applied, json!({ "message": message, "stays": has_news })))
}

pub(super) fn request_pr(visit: &Visit<'_>, seen: Seen) -> Answer {
    let run = as_seen(visit, seen.digest.as_deref())?;
    go_on(visit, &run, &accord_run::request_pr(&visit.project, &run.journal)?)
}
