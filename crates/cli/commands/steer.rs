//! `answer`, `note`, `edit` and `redo`: a person steers a run.

use std::path::Path;

use accord_project::{Error, Result};
use accord_run::engine::{Event, Step, Switch};
use accord_run::{Document, Journal};
use clap::ValueEnum;
use clap::builder::BoolishValueParser;

use super::{Context, run, runs};
use crate::output::Exit;
use crate::render::done;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord answer goal-1 2                       take the agent's second option
  accord answer goal-1 \"Lock for 15 minutes\"   give a rule of your own")]
pub(crate) struct AnswerArgs {
    /// The run, as `accord runs` lists it
    run: String,
    /// Your answer, or the number of one of the agent's options
    #[arg(required = true, allow_negative_numbers = true)]
    text: Vec<String>,
    /// Only record the answer; `accord resume` continues the run
    #[arg(long)]
    no_resume: bool,
}

#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).multiple(true),
    after_help = "\
Examples:
  accord note goal-1 \"Add no dependency\"
  accord note goal-1 --stop-after-step
  accord note goal-1 --ask-on-failure off"
)]
pub(crate) struct NoteArgs {
    /// The run, as `accord runs` lists it
    run: String,
    /// An instruction for the agent's next call and all later steps
    #[arg(group = "what", value_parser = crate::args::text)]
    text: Vec<String>,
    /// Stop and ask whenever a test or check fails
    #[arg(long, alias = "ask-when-tests-fail", group = "what", value_name = "on|off", num_args = 0..=1,
        default_missing_value = "on", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    ask_on_failure: Option<bool>,
    /// Stop once the current step has ended
    #[arg(long, aliases = ["stop", "stop-after-this-step"], group = "what", value_name = "on|off", num_args = 0..=1,
        default_missing_value = "on", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    stop_after_step: Option<bool>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord edit account-lockout-1 spec   it then needs approval again
  accord edit goal-1 review            its first line is the verdict")]
pub(crate) struct EditArgs {
    /// The run, as `accord runs` lists it
    run: String,
    /// The document to edit
    #[arg(ignore_case = true)]
    document: Which,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    #[value(alias = "goal")]
    Spec,
    Plan,
    Review,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord redo goal-1 build --note \"Use the existing clock\"
  accord redo account-lockout-1 planner")]
pub(crate) struct RedoArgs {
    /// The run, as `accord runs` lists it
    run: String,
    /// spec, plan, tests, build, checks, review or triage, or the role that does it
    step: Step,
    /// An instruction for this step and all later ones
    #[arg(long, alias = "comment", value_name = "TEXT")]
    note: Option<String>,
    /// Only go back; `accord resume` continues the run
    #[arg(long)]
    no_resume: bool,
}

pub(super) fn answer(args: &AnswerArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    accord_run::answer(&project, &journal, &args.text.join(" "))?;
    if args.no_resume { runs::recorded(&journal, context) } else { run::drive(&journal, context) }
}

pub(super) fn redo(args: &RedoArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    accord_run::redo(&project, &journal, args.step, args.note.as_deref().unwrap_or_default())?;
    let entries = journal.entries()?;
    if let Some(entry) = entries.iter().rfind(|entry| matches!(entry.event, Event::Rewound { .. }))
    {
        context.out.say(done("Rewound", accord_run::describe(&entry.event).1).trim_end());
    }
    if args.no_resume { runs::recorded(&journal, context) } else { run::drive(&journal, context) }
}

pub(super) fn note(args: &NoteArgs, context: &Context) -> Result<Exit> {
    let journal = Journal::find(&context.project()?, &args.run)?;
    let note = (!args.text.is_empty()).then(|| Event::Note { text: args.text.join(" ") });
    let switches = [
        (Switch::AskOnFailure, args.ask_on_failure),
        (Switch::StopAfterStep, args.stop_after_step),
    ];
    let switches =
        switches.into_iter().filter_map(|(switch, on)| Some(Event::Switched { switch, on: on? }));
    let mut text = String::new();
    for event in note.into_iter().chain(switches) {
        accord_run::tell(&journal, &event)?;
        text += &done("Recorded", accord_run::describe(&event).1);
    }
    context.out.result(&runs::summary(&journal, &journal.state()?), || text);
    Ok(Exit::Fine)
}

pub(super) fn edit(args: &EditArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let document = match args.document {
        Which::Spec => Document::Spec,
        Which::Plan => Document::Plan,
        Which::Review => Document::Review,
    };
    let edited = accord_run::edit(&project, &journal, document, &open_editor)?;
    let mut data = runs::summary(&journal, &journal.state()?);
    data["edited"] = edited.is_some().into();
    context.out.result(&data, || match &edited {
        Some(state) => done("Saved", "your version") + &runs::conclusion(&journal, state),
        None => "Nothing was changed.".into(),
    });
    Ok(Exit::Fine)
}

/// As git does it: the variable is a line for sh, so that it may hold arguments.
fn open_editor(file: &Path) -> Result<()> {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let help = "set VISUAL or EDITOR to a command that waits until you close the file";
    let Some(editor) = named.into_iter().find(|editor| !editor.trim().is_empty()) else {
        return Err(Error::cannot("no editor is set", help));
    };
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &format!("{editor} \"$@\""), "editor"]).arg(file);
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::cannot(
            format!("`{editor}` ended with {status}, so nothing was saved"),
            help,
        )),
        Err(error) => Err(Error::cannot(format!("cannot start `{editor}`: {error}"), help)),
    }
}
