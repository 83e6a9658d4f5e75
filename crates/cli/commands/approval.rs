use std::path::PathBuf;

use accord_formats::contract::Contract;
use accord_formats::one_line;
use accord_gate::SpecState;
use accord_project::approval::{
    self, Carried, Entry, Log, Move, Moved, Overview, Rebased, Target, Written,
};
use accord_project::decide::Voice;
use accord_project::{Error, Project, Result, Warning};
use accord_run::engine::{State, Status};
use owo_colors::OwoColorize;

use super::Context;
use crate::output::Exit;
use crate::render::{columns, done, next, safe};

/// How much of a digest or a commit's ID is shown. `--digest` takes as much.
const DIGITS: usize = 12;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Put a spec up for review
    #[command(after_help = "Example:\n  accord spec submit account-lockout")]
    Submit(MoveArgs),
    /// Approve a spec's contract; a comment becomes a binding rule
    ///
    /// The approval is of the requirements, phases, scenarios, non-goals, the task's wishes and
    /// base_sha. A draft is submitted too.
    #[command(after_help = "\
Examples:
  accord spec approve account-lockout --comment \"Log every lock\"
  accord spec approve account-lockout --branch lockout --key ~/.ssh/id_ed25519")]
    Approve(MoveArgs),
    /// Send a submitted spec back for rework, with a comment
    ///
    /// The returned version is kept beside the spec. After `approval.max_reworks` reworks the next
    /// return escalates: a person takes over.
    #[command(after_help = "\
Example:
  accord spec return account-lockout --comment \"Three attempts, not five\"")]
    Return(MoveArgs),
    /// Turn a submitted spec down, which ends the work
    #[command(after_help = "\
Example:
  accord spec reject account-lockout --comment \"The identity service does this\"")]
    Reject(MoveArgs),
    /// Move base_sha, and keep the approval if none of the listed files changed in between
    #[command(after_help = "Example:\n  accord spec rebase account-lockout")]
    Rebase {
        #[command(flatten)]
        spec: SpecArgs,
        /// The new base [default: the merge base with the protected branch]
        #[arg(long, value_name = "REV")]
        onto: Option<String>,
    },
    /// Show a spec with its state and binding rules
    #[command(after_help = "Example:\n  accord spec show account-lockout")]
    Show(SpecArgs),
    /// Show every version of a spec, its author and each decision
    #[command(after_help = "Example:\n  accord spec log account-lockout")]
    Log(SpecArgs),
}

#[derive(clap::Args)]
pub(crate) struct SpecArgs {
    #[arg(value_name = "SLUG")]
    spec: String,
    /// Use the spec on this branch, without switching to it; a change is committed there
    #[arg(long, value_name = "B")]
    branch: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct MoveArgs {
    #[command(flatten)]
    spec: SpecArgs,
    /// Kept with the decision
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    /// The SSH key to sign with [default: git's user.signingkey, where a signature is needed]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Refuse unless the contract still has this digest, which `spec show` prints
    #[arg(long, value_name = "HEX")]
    digest: Option<String>,
}

impl SpecArgs {
    fn target(&self) -> Target<'_> {
        Target { spec: &self.spec, branch: self.branch.as_deref(), digest: None }
    }

    fn command(&self, step: &str, overview: &Overview) -> String {
        let flag = self.branch.as_ref().map(|name| format!(" --branch {name}"));
        format!("accord spec {step} {}{}", overview.spec, flag.unwrap_or_default())
    }
}

impl Command {
    /// The run that has the spec, and its worktree, if it is not this checkout's spec that is meant.
    fn drafted(&self, project: &Project) -> Result<Option<(State, Project)>> {
        let (spec, decides) = match self {
            Self::Approve(args) | Self::Return(args) | Self::Reject(args) => (&args.spec, true),
            Self::Show(spec) | Self::Log(spec) => (spec, false),
            Self::Submit(_) | Self::Rebase { .. } => return Ok(None),
        };
        let found = spec.branch.is_none().then(|| accord_run::run_with_spec(project, &spec.spec));
        let Some((journal, worktree)) = found.flatten() else { return Ok(None) };
        let run = journal.id.clone();
        if decides && journal.is_driven() {
            return Err(Error::refused(
                format!("the run {run} is at work on this spec"),
                format!("wait until it stops, or steer it: accord note {run} TEXT"),
            ));
        }
        Ok(Some((journal.state()?, worktree)))
    }
}

pub(super) fn run(command: &Command, context: &Context) -> Result<Exit> {
    let (project, out) = (context.project()?, &context.out);
    let (run, project) = match command.drafted(&project)? {
        Some((run, worktree)) => (Some(run), worktree),
        None => (None, project),
    };
    let decide = |step, args: &MoveArgs| -> Result<()> {
        let target = Target { digest: args.digest.as_deref(), ..args.spec.target() };
        let why = args.comment.as_deref().unwrap_or_default();
        let key = args.key.as_deref().map(|key| context.typed_path(key));
        let voice = Voice { why, key: key.as_deref() };
        let moved = approval::decide(&project, target, step, voice)?;
        if let Some(path) = &moved.overview.ignored {
            let message = format!("git ignores {path}, so its wishes are no part of the contract");
            out.warn(&[Warning::new(
                message,
                "take it out of .gitignore, commit it and decide again",
            )]);
        }
        out.result(&moved, || describe_move(step, &moved, &args.spec, run.as_ref()));
        Ok(())
    };
    match command {
        Command::Submit(args) => decide(Move::Submit, args)?,
        Command::Approve(args) => decide(Move::Approve, args)?,
        Command::Return(args) => decide(Move::Return, args)?,
        Command::Reject(args) => decide(Move::Reject, args)?,
        Command::Rebase { spec, onto } => {
            let rebased = approval::rebase(&project, spec.target(), onto.as_deref())?;
            out.result(&rebased, || describe_rebase(&rebased, spec));
        }
        Command::Show(spec) => {
            let shown = approval::show(&project, spec.target())?;
            out.result(&shown, || describe_spec(&shown.overview, &shown.text));
        }
        Command::Log(spec) => {
            let log = approval::log(&project, spec.target())?;
            out.result(&log, || describe_log(&log));
        }
    }
    Ok(Exit::Fine)
}

pub(super) fn state(state: SpecState) -> String {
    match state {
        SpecState::Draft => state.to_string(),
        SpecState::PendingReview => state.yellow().to_string(),
        SpecState::Approved => state.green().to_string(),
        SpecState::Rejected | SpecState::Escalated => state.red().to_string(),
    }
}

/// A heading and its items, or nothing if there are none.
pub(super) fn section(title: &str, items: &[String]) -> String {
    let lines: String = items.iter().map(|item| format!("  {}\n", safe(one_line(item)))).collect();
    if lines.is_empty() { lines } else { format!("{}\n{lines}\n", safe(title).bold()) }
}

fn short(id: &str) -> String {
    id.chars().take(DIGITS).collect()
}

fn terms(contract: &Contract) -> String {
    let mut criteria = String::new();
    for terms in &contract.criteria {
        let phase = terms.phase.map(|phase| format!(" ({phase})")).unwrap_or_default();
        criteria += &format!("  {} {}{phase}\n", terms.id, safe(one_line(&terms.requirement)));
        for scenario in &terms.scenarios {
            criteria += &format!("    {}\n", safe(one_line(scenario)).dimmed());
        }
    }
    let wishes = contract.wishes.iter().map(|wish| {
        let parts =
            [Some(&wish.title), wish.wish.as_ref(), wish.criterion.as_ref(), wish.budget.as_ref()];
        let mut parts: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
        parts.dedup();
        format!("{}: {}", wish.id, parts.join(" / "))
    });
    format!("{}\n{criteria}\n", "Criteria".bold())
        + &section("Non-goals", &contract.non_goals)
        + &section("Wishes", &wishes.collect::<Vec<_>>())
        + &section("base_sha", contract.base_sha.as_slice())
}

fn changes(overview: &Overview) -> String {
    overview.changes.as_ref().map_or_else(String::new, |changes| {
        section(&format!("Changed since the {} version", changes.since), &changes.list)
    })
}

fn saved(written: &Written) -> String {
    match &written.commit {
        Some(commit) => {
            done("Committed", format_args!("{} to {}", short(&commit.id), commit.branch))
                + &next(format_args!("push {}, so that others see it", commit.branch))
        }
        None => {
            written.files.iter().map(|path| done("Wrote", path)).collect::<String>()
                + &next("commit this; a merge is judged only by what is committed")
        }
    }
}

fn describe_move(step: Move, moved: &Moved, args: &SpecArgs, run: Option<&State>) -> String {
    let Moved { overview, written } = moved;
    if written.files.is_empty() {
        let (spec, state) = (safe(&overview.spec), state(overview.state));
        return format!("{spec} is {state} already; nothing was written.");
    }
    let command = |step| args.command(step, overview);
    let (approve, reject) = (command("approve"), command("reject"));
    let (verb, then) = match step {
        Move::Submit => ("Submitted", Some(format!("a person reads it and runs: {approve}"))),
        Move::Approve => ("Approved", None),
        Move::Return if overview.state == SpecState::Escalated => {
            ("Escalated", Some(format!("a person takes over, and runs `{approve}` or `{reject}`")))
        }
        Move::Return => ("Returned", Some(format!("rework it, then: {}", command("submit")))),
        Move::Reject => ("Rejected", None),
    };
    let mut text = String::new();
    if step == Move::Approve {
        text += &(terms(&overview.contract) + &changes(overview));
        text += &section("Binding rules", &overview.rules);
    }
    let (spec, digest) = (&overview.spec, overview.digest.cut(DIGITS));
    text += &done(verb, format_args!("{spec}, contract {digest}; it is {}", overview.state));
    match run.map(|state| (&state.start.run, state.end.as_ref().map(|end| end.status))) {
        Some((run, None)) => text + &next(format_args!("let its run go on: accord resume {run}")),
        Some((run, Some(Status::Success))) if step == Move::Approve => {
            text + &next(format_args!("deliver it with its run: accord apply {run}"))
        }
        Some((run, Some(_))) => {
            text + &next(format_args!(
                "its run has ended; to take it up again: accord redo {run} STEP"
            ))
        }
        None => text + &saved(written) + &then.map(next).unwrap_or_default(),
    }
}

fn describe_rebase(rebased: &Rebased, args: &SpecArgs) -> String {
    let Rebased { overview, written, approval } = rebased;
    let (spec, base) = (&overview.spec, overview.contract.base_sha.as_deref().unwrap_or_default());
    if written.files.is_empty() {
        return safe(format!("{spec} is based on {} already; nothing was written.", short(base)));
    }
    let line = |end: &str| {
        done("Rebased", format_args!("{spec} onto {}; {end}", short(base))) + &saved(written)
    };
    match approval {
        Carried::None => line(&format!("it is {}", overview.state)),
        Carried::Kept => line("no listed file changed in between, so the approval stands"),
        Carried::Lost { changed } => {
            let changed: Vec<String> = changed.iter().map(ToString::to_string).collect();
            let approve = args.command("approve", overview);
            section("Listed files that changed in between", &changed)
                + &line("it needs a new approval")
                + &next(format_args!("a person reads it and runs: {approve}"))
        }
    }
}

fn describe_spec(overview: &Overview, text: &str) -> String {
    let objection = overview.objection.as_ref().map(|entry| entry_row(entry).join("  "));
    let lines = text.trim_start_matches('\u{feff}').lines();
    format!(
        "{} is {}, contract {}\n\n{}{}{}{}",
        safe(&overview.spec).bold(),
        state(overview.state),
        overview.digest.cut(DIGITS),
        section("Binding rules", &overview.rules),
        section("Last decision", objection.as_slice()),
        if overview.state == SpecState::Approved { String::new() } else { changes(overview) },
        lines.map(|line| safe(line.replace('\t', "    ")) + "\n").collect::<String>()
    )
}

fn entry_row(entry: &Entry) -> Vec<String> {
    let about = entry.criterion.map(|id| format!(" {id}")).unwrap_or_default();
    let doubt = if entry.counts { "" } else { " (does not count: no approver signed it)" };
    vec![
        entry.when.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        format!("{}{about}{doubt}", entry.kind),
        safe(&entry.who),
        safe(one_line(&entry.why)),
    ]
}

fn describe_log(log: &Log) -> String {
    let mut text = format!("{} is {}\n\n", safe(&log.spec).bold(), state(log.state));
    for version in &log.versions {
        let name = version.number.map_or("Draft".into(), |number| format!("Version {number}"));
        let by = version.author.as_ref().map(|who| format!(" by {}", safe(who)));
        let place = version.commit.as_ref().map(|id| format!(" in {}", short(id)));
        text += &format!(
            "{}{}{}, contract {}: {}{}\n",
            name.bold(),
            by.unwrap_or_default(),
            place.unwrap_or_default(),
            safe(version.digest.cut(DIGITS)),
            state(version.state),
            if version.current { " (current)" } else { "" },
        );
        text.extend(version.changes.iter().map(|change| format!("  - {}\n", safe(change))));
        text += &columns(&version.decisions.iter().map(entry_row).collect::<Vec<_>>());
        text.extend(version.copy.iter().map(|path| format!("  kept as {}\n", safe(path))));
        text.push('\n');
    }
    text + &section("Binding rules", &log.rules)
}
