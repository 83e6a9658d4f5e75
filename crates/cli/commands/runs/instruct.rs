//! `answer`, `note`, `stop` and `redo`, which give a run instructions.

use accord_project::{Result, Warning};
use accord_run::engine::{Choice, Event, State, Step, Switch};
use accord_run::inspect::RunSnapshot;
use accord_run::{Journal, TimelineEntry};
use clap::builder::BoolishValueParser;

use super::drive::drive_if;
use crate::commands::flags::non_empty;
use crate::context::Context;
use crate::output::Exit;
use crate::render::status_line;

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
    #[arg(group = "what", value_parser = non_empty)]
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

pub(crate) fn answer(args: &AnswerArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    accord_run::answer(&project, &journal, &args.text.join(" "))?;
    drive_if(!args.no_resume, &journal, context)
}

pub(crate) fn redo(args: &RedoArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let state =
        accord_run::redo(&project, &journal, args.step, args.note.as_deref().unwrap_or_default())?;
    let entries = journal.entries()?;
    if let Some(entry) = entries.iter().rfind(|entry| matches!(entry.event, Event::Rewound { .. }))
    {
        context.out.eprint(status_line("Rewound", describe(&entry.event, &state)).trim_end());
    }
    drive_if(!args.no_resume, &journal, context)
}

pub(crate) fn note(args: &NoteArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let mut events = Vec::new();
    if !args.text.is_empty() {
        events.extend(accord_run::add_note(&project, &journal, &args.text.join(" "))?);
    }
    let switches = [
        (Switch::AskOnFailure, args.ask_on_failure),
        (Switch::StopAfterStep, args.stop_after_step),
    ];
    for (switch, on) in switches {
        if let Some(on) = on {
            events.extend(accord_run::set_switch(&project, &journal, switch, on)?);
        }
    }
    let run = RunSnapshot::with_state(&journal, journal.state()?);
    if !args.text.is_empty() && !run.state.has_agent_ahead() {
        let help = match run.state.choices().contains(&Choice::Return) {
            true => run.state.command_for(&Choice::Return),
            false => format!("accord redo {} build", journal.id),
        };
        context.out.warn(&[Warning::new(run.fate_of_note(), help)]);
    }
    let line = |event: &Event| status_line("Recorded", describe(event, &run.state));
    context.out.print_result(&run.summary(), || events.iter().map(line).collect());
    Ok(Exit::Success)
}

pub(crate) fn stop(run: &str, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, run)?;
    accord_run::stop(&project, &journal)?;
    drive_if(false, &journal, context)
}

fn describe(event: &Event, state: &State) -> String {
    TimelineEntry::of(event, jiff::Timestamp::now(), state).text
}
