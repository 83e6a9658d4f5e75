//! `decide`: makes the choice that a run waits for.

use std::path::PathBuf;

use accord_formats::delivery::Limits;
use accord_project::Result;
use accord_project::decisions::decide::DecisionOptions;
use accord_run::engine::Choice;
use accord_run::inspect::choice_comment;
use accord_run::{Journal, Resolution};
use clap::ValueEnum;

use super::drive::drive_if;
use crate::context::Context;
use crate::output::Exit;

fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("give an amount above 0")
}

fn parse_answer(text: &str) -> Result<(usize, Resolution), &'static str> {
    let pair = text
        .split_once('=')
        .and_then(|(number, answer)| Some((number.trim().parse().ok()?, answer.parse().ok()?)));
    pair.ok_or("write it as N=ANSWER, such as 1=a")
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord decide goal-1 approve
  accord decide goal-1 return --comment \"Name the constant\"
  accord decide goal-1 skip --check lint
  accord decide goal-1 add-budget --cost 5")]
pub(crate) struct Args {
    /// The run, as `accord runs` lists it
    run: String,
    /// One of the choices that the waiting run printed
    #[arg(ignore_case = true)]
    choice: ChoiceName,
    /// Why, or a hint for the agent
    #[arg(
        long,
        visible_alias = "hint",
        aliases = ["note", "reason"],
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    comment: String,
    /// Answer open question N of a spec: an option's letter, your own words, `analyst` or
    /// `not-in-this-task`; repeat for more
    #[arg(long, value_name = "N=ANSWER", value_parser = parse_answer)]
    answer: Vec<(usize, Resolution)>,
    /// Sign a decision on a spec with this SSH key
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// With `skip`: the check to skip [default: each one that fails]
    #[arg(long, value_name = "NAME")]
    check: Vec<String>,
    /// With `add-budget`: the dollars to add [default: as much again]
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    cost: Option<f64>,
    /// With `add-budget`: the tokens to add
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// With `add-budget`: the seconds to add
    #[arg(long, value_name = "N")]
    seconds: Option<u64>,
    /// Only record the decision; `accord resume` continues the run
    #[arg(long)]
    no_resume: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ChoiceName {
    #[value(alias = "accept")]
    Approve,
    Return,
    Reject,
    #[value(alias = "hint")]
    Retry,
    TestIsWrong,
    #[value(alias = "fix")]
    FixByHand,
    Skip,
    BackToSpec,
    #[value(alias = "one-more")]
    OneMoreRound,
    AddBudget,
    #[value(alias = "finish")]
    FinishIncomplete,
    Mine,
    Theirs,
    Merge,
    Continue,
}

impl Args {
    fn choice(&self) -> Choice {
        match self.choice {
            ChoiceName::Approve => Choice::Approve,
            ChoiceName::Return => Choice::Return,
            ChoiceName::Reject => Choice::Reject,
            ChoiceName::Retry => Choice::Retry,
            ChoiceName::TestIsWrong => Choice::TestIsWrong,
            ChoiceName::FixByHand => Choice::FixByHand,
            ChoiceName::Skip => Choice::Skip(self.check.clone()),
            ChoiceName::BackToSpec => Choice::BackToSpec,
            ChoiceName::OneMoreRound => Choice::OneMoreRound,
            ChoiceName::AddBudget => Choice::AddBudget(Limits {
                cost_usd: self.cost,
                tokens: self.tokens,
                seconds: self.seconds,
            }),
            ChoiceName::FinishIncomplete => Choice::FinishIncomplete,
            ChoiceName::Mine => Choice::Mine,
            ChoiceName::Theirs => Choice::Theirs,
            ChoiceName::Merge => Choice::Merge,
            ChoiceName::Continue => Choice::Continue,
        }
    }
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let choice = args.choice();
    let answers = args.answer.iter().cloned().collect();
    let why = choice_comment(&project, &journal, &choice, &args.comment, &answers)?;
    let key = args.key.as_deref().map(|key| context.absolute_path(key));
    let options = DecisionOptions { reason: &why, key: key.as_deref() };
    accord_run::decide(&project, &journal, choice, options)?;
    drive_if(!args.no_resume, &journal, context)
}
