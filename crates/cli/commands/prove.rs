use std::collections::BTreeMap;
use std::path::PathBuf;

use accord_gate::{Outcome, Report, Target, Trial};
use accord_project::Result;
use accord_project::prove::{Proved, Request, prove};
use owo_colors::OwoColorize;
use serde_json::{Value, json};

use super::Context;
use crate::output::Exit;
use crate::render::ci::text::lines;
use crate::render::{count, done, help, next, safe};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord prove                  what the change touches or names
  accord prove account-lockout  one spec and its task")]
pub(crate) struct Args {
    /// A spec or a task [default: those that the change touches or names]
    #[arg(value_name = "SLUG | ID")]
    name: Option<String>,
    /// Run what every spec and task cites
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Also check that the tests of new criteria fail against the code at `base_sha`
    #[arg(long)]
    red: bool,
    /// Read this JUnit report instead of running `proof.command`
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = Request {
        name: args.name.as_deref(),
        all: args.all,
        red: args.red,
        junit: args.junit.as_deref(),
        progress: &|step| context.out.say(done("Running", step).trim_end()),
    };
    let proved = prove(&context.project()?, &request)?;
    context.out.result(&data(&proved), || text(&proved));
    Ok(Exit::refused_if(!proved.has_passed()))
}

fn owners(report: &Report, target: &Target) -> Vec<String> {
    let needs = report.needs.iter().filter(|need| need.target == *target);
    let mut owners: Vec<String> = needs.map(|need| need.owner.to_string()).collect();
    owners.dedup();
    owners
}

pub(super) fn results(report: &Report, trials: &BTreeMap<Target, Trial>) -> Value {
    let result = |(target, trial): (&Target, &Trial)| {
        json!({
            "target": target.to_string(),
            "for": owners(report, target),
            "outcome": trial.outcome,
            "command": trial.command,
            "exit_code": trial.exit_code,
            "output": trial.output,
            "passed_before": trial.passed_before,
        })
    };
    trials.iter().map(result).collect()
}

fn data(proved: &Proved) -> Value {
    json!({
        "passed": proved.has_passed(),
        "results": results(&proved.report, &proved.trials),
        "flaws": proved.flaws(),
        "statuses": proved.changes,
        "wishes": proved.wishes,
        "edited": proved.edited,
    })
}

/// What a test printed, below its name.
pub(super) fn quoted(output: &str) -> String {
    lines(output).lines().map(|line| format!("{:>9} {line}\n", "|")).collect()
}

pub(super) fn failure(verb: &str, what: impl ToString) -> String {
    format!("{:>9} {}\n", verb.red().bold(), safe(what))
}

fn text(proved: &Proved) -> String {
    let mut text = String::new();
    for (target, trial) in &proved.trials {
        let owners = owners(&proved.report, target).join(", ");
        if trial.outcome == Outcome::Passed {
            let test = format!("{target} ({owners})");
            text += &match trial.passed_before {
                None => done("Passed", test),
                Some(false) => {
                    done("Passed", format_args!("{test}, and is red without the change"))
                }
                Some(true) => {
                    failure("Not red", format_args!("{test} passes without the change too"))
                }
            };
            continue;
        }
        text += &match trial.outcome {
            Outcome::Failed => failure("Failed", format_args!("{target} ({owners})")),
            other => failure("Unproven", format_args!("{target} ({owners}) {other}")),
        };
        text += &quoted(&trial.output);
    }
    text.extend(proved.flaws().iter().map(|flaw| failure("Unproven", flaw)));
    for change in &proved.changes {
        text += &done("Set", format_args!("{} {} to {}", change.spec, change.id, change.to));
    }
    for wish in &proved.wishes {
        let line = format!("{} `{}` is {}: {}", wish.task, wish.id, wish.status, wish.summary);
        text += &if wish.status.is_failing() { failure("Wish", line) } else { done("Wish", line) };
    }
    text + &conclusion(proved)
}

fn conclusion(proved: &Proved) -> String {
    if let Some(path) = &proved.edited {
        return failure("Void", format_args!("{path} changed during the run, so no result counts"))
            + &help(
                "run it again; if the tests write that file, git-ignore it or list it in \
                 `proof.ignore`",
            );
    }
    if proved.trials.is_empty() && proved.wishes.is_empty() {
        let step = if proved.report.checked.specs + proved.report.checked.tasks == 0 {
            "no spec or task is in scope; name one, or pass --all"
        } else {
            "write each cited test, or cite a test or a check: accord spec set SLUG AC in-progress \
             --evidence PATH::TEST"
        };
        return format!("There is nothing to run.\n{}", help(step));
    }
    let passed = proved.trials.values().filter(|trial| trial.outcome == Outcome::Passed).count();
    let total = proved.trials.len();
    let step = if proved.has_never_red() {
        "make each test that is not red check what the change adds, or tag its scenario `@guard`"
    } else if proved.has_passed() {
        "see whether it may merge: accord gate"
    } else {
        "mend what is listed above, then run this again"
    };
    let met = proved.wishes.iter().filter(|wish| !wish.status.is_failing()).count();
    let wishes = count(proved.wishes.len(), "wish", "wishes");
    let tallies = [
        (!proved.trials.is_empty()).then(|| format!("{passed} of {total} passed.\n")),
        (!proved.wishes.is_empty()).then(|| format!("{met} of {wishes} met.\n")),
    ];
    tallies.into_iter().flatten().collect::<String>() + &next(step)
}
