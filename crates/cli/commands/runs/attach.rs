//! `attach`: watches a run, and discusses its questions with the agent.

use std::io::{BufRead, IsTerminal, Write};
use std::time::Duration;

use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Project, Result};
use accord_run::Journal;
use accord_run::engine::{Choice, Question, Wait};

use super::drive::{print_stop, progress};
use crate::context::Context;
use crate::output::Exit;
use crate::render::run::describe_entry;
use crate::render::sanitize_line;
use crate::render::waiting::{describe_question, quote};

const INSTRUCTIONS: &str = "Talk to the agent, or type an option's number. `/rule TEXT` words the rule \
                   yourself, and `/quit` leaves the run waiting.";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord attach goal-1
  printf 'Which is safer?\\nyes\\n' | accord attach goal-1")]
pub(crate) struct Args {
    /// The run, as `accord runs` lists it
    run: String,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    if journal.is_shared() && journal.is_driven() {
        accord_run::drive(&project, &journal, &progress(context))?;
    }
    follow(&journal, context)?;
    loop {
        let state = journal.state()?;
        let Some(Wait::Question { question }) = &state.progress.wait else {
            return Ok(print_stop(&journal, state, context));
        };
        let Some(rule) = discuss(&project, &journal, question, context)? else {
            return Ok(print_stop(&journal, journal.state()?, context));
        };
        let options = DecisionOptions { reason: &rule, key: None };
        accord_run::decide(&project, &journal, Choice::Answer, options)?;
        accord_run::drive(&project, &journal, &progress(context))?;
    }
}

/// Shows the progress for as long as another process drives the run.
fn follow(journal: &Journal, context: &Context) -> Result<()> {
    let mut shown = 0;
    let mut is_driven = journal.is_driven();
    while is_driven {
        is_driven = journal.is_driven();
        let entries = accord_run::timeline(journal)?;
        let rounds = journal.state()?.progress.max_iterations;
        let lines =
            entries.iter().skip(shown).flat_map(|entry| describe_entry(entry, Some(rounds)));
        lines.for_each(|line| context.out.eprint(line));
        shown = entries.len();
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}

/// Talks with the person until they accept a rule, and returns it. `None` if they leave first.
fn discuss(
    project: &Project,
    journal: &Journal,
    question: &Question,
    context: &Context,
) -> Result<Option<String>> {
    let asked = sanitize_line(&question.text);
    context.out.eprint(format_args!(
        "The agent asks: {asked}\n{}{INSTRUCTIONS}",
        describe_question(question)
    ));
    let mut proposed: Option<String> = None;
    while let Some(line) = next_line() {
        match line.to_lowercase().trim_start_matches('/') {
            "" => continue,
            "quit" | "exit" | "q" => break,
            "y" | "yes" | "ok" | "accept" if proposed.is_some() => return Ok(proposed),
            "n" | "no" if proposed.take().is_some() => {
                context.out.eprint(INSTRUCTIONS);
                continue;
            }
            _ => {}
        }
        let rule = if let Some(own) = line.strip_prefix("/rule ") {
            own.trim().to_owned()
        } else if let Some(option) = question.option(&line) {
            option.to_owned()
        } else {
            let report = |text: &str| context.out.eprint(format_args!("  {}", sanitize_line(text)));
            let reply = accord_run::talk(project, journal, &line, &report)?;
            context.out.eprint(quote(&reply.text).trim_end());
            reply.rule.unwrap_or(line)
        };
        let shown = sanitize_line(&rule);
        context
            .out
            .eprint(format_args!("Rule: {shown}\nType `yes` to accept it, or go on talking."));
        proposed = Some(rule);
    }
    Ok(None)
}

fn next_line() -> Option<String> {
    if std::io::stdin().is_terminal() {
        let _ = write!(std::io::stderr(), "> ");
    }
    let mut line = Vec::new();
    std::io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
    Some(String::from_utf8_lossy(&line).trim().to_owned())
}
