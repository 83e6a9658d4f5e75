//! `run`, `resume` and `decide`: the commands that drive a run.

use std::num::NonZeroU32;
use std::path::PathBuf;

use accord_formats::delivery::{Backend, Limits};
use accord_project::decisions::approval::StateChange;
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Result, Warning};
use accord_run::engine::{Choice, Event, State, Status};
use accord_run::{Journal, Request, Resolution, Source, Submitted};
use clap::ValueEnum;

use super::{Context, apply, runs};
use crate::output::Exit;
use crate::render::run as render;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord run AUTH-0001          from a task: an agent drafts the spec first
  accord run account-lockout    from an approved spec
  accord run --spec goal.yaml   from a file with a goal and checks")]
pub(crate) struct Args {
    /// An approved spec, or a task that has none
    #[arg(value_name = "SLUG | ID", required_unless_present = "spec", conflicts_with = "spec")]
    name: Option<String>,
    /// A JSON or YAML file with a goal and checks
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// A value for the file's `{NAME}`; repeat for more
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable, requires = "spec")]
    var: Vec<(String, String)>,
    /// The agent to use: claude, codex, opencode or command [default: `agent.backend`]
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// How many attempts the agent gets at the code
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroU32>,
    /// Never wait for a person; approvals are recorded as automatic
    #[arg(long)]
    autonomous: bool,
    /// What to do with the result
    #[arg(long, value_name = "HOW")]
    deliver: Option<Deliver>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Deliver {
    /// Push it and open a pull request
    Pr,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|amount| amount.is_finite() && *amount > 0.0).ok_or("give an amount above 0")
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}

fn resolution(text: &str) -> Result<(usize, Resolution), &'static str> {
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
pub(crate) struct DecideArgs {
    /// The run, as `accord runs` lists it
    run: String,
    /// One of the choices that the waiting run printed
    #[arg(ignore_case = true)]
    choice: Answer,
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
    #[arg(long, value_name = "N=ANSWER", value_parser = resolution)]
    answer: Vec<(usize, Resolution)>,
    /// Sign a decision on a spec with this SSH key
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// With `skip`: the check to skip [default: each one that fails]
    #[arg(long, value_name = "NAME")]
    check: Vec<String>,
    /// With `add-budget`: the dollars to add [default: as much again]
    #[arg(long, value_name = "USD", value_parser = dollars)]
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
enum Answer {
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

impl DecideArgs {
    fn choice(&self) -> Choice {
        match self.choice {
            Answer::Approve => Choice::Approve,
            Answer::Return => Choice::Return,
            Answer::Reject => Choice::Reject,
            Answer::Retry => Choice::Retry,
            Answer::TestIsWrong => Choice::TestIsWrong,
            Answer::FixByHand => Choice::FixByHand,
            Answer::Skip => Choice::Skip(self.check.clone()),
            Answer::BackToSpec => Choice::BackToSpec,
            Answer::OneMoreRound => Choice::OneMoreRound,
            Answer::AddBudget => Choice::AddBudget(Limits {
                cost_usd: self.cost,
                tokens: self.tokens,
                seconds: self.seconds,
            }),
            Answer::FinishIncomplete => Choice::FinishIncomplete,
            Answer::Mine => Choice::Mine,
            Answer::Theirs => Choice::Theirs,
            Answer::Merge => Choice::Merge,
            Answer::Continue => Choice::Continue,
        }
    }
}

pub(super) fn run(args: Args, context: &Context) -> Result<Exit> {
    let source = match &args.spec {
        Some(file) => Source::File(file, args.var.into_iter().collect()),
        None => Source::Named(args.name.as_deref().unwrap_or_default()),
    };
    let request = Request {
        source,
        backend: args.backend,
        max_iterations: args.max_iterations,
        autonomous: args.autonomous,
        opens_pr: args.deliver.is_some(),
    };
    let project = context.project()?;
    let journal = accord_run::start(&project, &request)?;
    let state = journal.state()?;
    context.out.say(render::opening(&state));
    let lacking = accord_run::commands_to_land(&project, &state.start.goal)?.join(", ");
    if !lacking.is_empty() {
        context.out.warn(&[Warning::new(
            format!(
                "the run takes {lacking} from your accord.toml, and the protected branch has no \
                 such command"
            ),
            "a merge that rests on one needs it committed there first, or brought along and \
             allowed: accord allow accord.toml --reason TEXT",
        )]);
    }
    drive(&journal, context)
}

pub(super) fn resume(run: &str, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, run)?;
    let state = accord_run::resume(&project, &journal, &progress(context))?;
    Ok(conclude(&journal, &state, context))
}

pub(super) fn decide(args: &DecideArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let key = args.key.as_deref().map(|key| context.typed_path(key));
    let asked = Submitted::of(&project, journal.clone()).map(|found| found.open_questions);
    let answers = args.answer.iter().cloned().collect();
    let step =
        if args.choice() == Choice::Approve { StateChange::Approve } else { StateChange::Return };
    let comment =
        accord_run::decision_comment(step, &args.comment, &asked.unwrap_or_default(), &answers)?;
    accord_run::decide(
        &project,
        &journal,
        args.choice(),
        DecisionOptions { why: &comment, key: key.as_deref() },
    )?;
    if args.no_resume { runs::recorded(&journal, context) } else { drive(&journal, context) }
}

pub(super) fn drive(journal: &Journal, context: &Context) -> Result<Exit> {
    let state = accord_run::drive(&context.project()?, journal, &progress(context))?;
    Ok(conclude(journal, &state, context))
}

pub(super) fn progress(context: &Context) -> impl Fn(&Event, &State) {
    |event, state| render::event(event, state).into_iter().for_each(|line| context.out.say(line))
}

pub(super) fn conclude(journal: &Journal, state: &State, context: &Context) -> Exit {
    let mut summary = runs::summary(journal, state);
    let shown = apply::awaited_request(journal, state, context);
    summary["pull_request"] = serde_json::json!(shown);
    let preview = shown.as_ref().map(apply::preview).unwrap_or_default();
    context.out.result(&summary, || preview + &runs::conclusion(journal, state));
    match state.status() {
        Status::Success => Exit::Fine,
        Status::Running | Status::Waiting | Status::AwaitingApproval => Exit::Waiting,
        Status::IncompleteScope | Status::Escalated if state.end.is_none() => Exit::Waiting,
        Status::IncompleteScope | Status::Escalated | Status::Failed => Exit::Refused,
    }
}
