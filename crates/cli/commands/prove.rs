use std::collections::BTreeMap;
use std::path::PathBuf;

use accord_gate::{ClaimedBy, OldTest, Outcome, Report, RequiredTest, Rerun, Target, TestRun};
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
    /// Run the tests and checks of every spec and task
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

fn needs_by_target(report: &Report) -> BTreeMap<&Target, Vec<&RequiredTest>> {
    let mut needs = BTreeMap::<_, Vec<_>>::new();
    report.needs.iter().for_each(|need| needs.entry(&need.target).or_default().push(need));
    needs
}

/// What has landed is named with its spec or task, since the change is about another.
fn owners<'a>(needs: impl IntoIterator<Item = &'a &'a RequiredTest>) -> Vec<String> {
    let name = |need: &&RequiredTest| match need.claim {
        ClaimedBy::Open | ClaimedBy::New => need.owner.to_string(),
        _ => need.owner.in_full(),
    };
    let mut owners: Vec<String> = needs.into_iter().map(name).collect();
    owners.dedup();
    owners
}

pub(super) fn results(report: &Report, trials: &BTreeMap<Target, TestRun>) -> Value {
    let needs = needs_by_target(report);
    let result = |(target, trial): (&Target, &TestRun)| {
        json!({
            "target": target.to_string(),
            "for": owners(needs.get(target).into_iter().flatten()),
            "outcome": trial.outcome,
            "command": trial.command,
            "exit_code": trial.exit_code,
            "output": trial.output,
            "passed_before": trial.passed_before,
            "rerun": trial.rerun,
        })
    };
    trials.iter().map(result).collect()
}

fn data(proved: &Proved) -> Value {
    let old = proved.old.iter().map(|((target, _), trial)| {
        json!({ "target": target.to_string(), "result": OldTest::of(trial), "output": trial.output })
    });
    json!({
        "passed": proved.has_passed(),
        "results": results(&proved.report, &proved.trials),
        "old_tests": Vec::from_iter(old),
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

fn warning(what: impl ToString) -> String {
    format!("{:>9} {}\n", "Warning".yellow().bold(), safe(what))
}

fn describe(target: &Target, trial: &TestRun, needs: &[&RequiredTest], blocks: bool) -> String {
    let test = format!("{target} ({})", owners(needs).join(", "));
    let is_met = needs.iter().all(|it| it.claim != ClaimedBy::Landed || it.is_met_by(trial));
    let what = match trial.outcome {
        Outcome::Passed if is_met => {
            return match (trial.passed_before, trial.rerun) {
                (Some(true), _) => {
                    failure("Not red", format_args!("{test} passes without the change too"))
                }
                (_, Some(Rerun::PassesOnRetry)) => {
                    warning(format_args!("{test} failed once, and passed on a retry"))
                }
                (Some(false), _) => {
                    done("Passed", format_args!("{test}, and is red without the change"))
                }
                (None, _) => done("Passed", test),
            };
        }
        Outcome::Passed => "is not within its budget".to_owned(),
        other => other.to_string(),
    };
    let past = match trial.rerun {
        Some(Rerun::FailsOnBase) if !blocks => {
            return warning(format_args!("{test} {what} on the base too"));
        }
        Some(Rerun::PassesOnBase) => "; it passes on the base",
        _ => "",
    };
    let line = match trial.outcome {
        Outcome::Failed => failure("Failed", format_args!("{test}{past}")),
        _ => failure("Unproven", format_args!("{test} {what}{past}")),
    };
    line + &quoted(&trial.output)
}

fn text(proved: &Proved) -> String {
    let mut text = String::new();
    let needs = needs_by_target(&proved.report);
    for (target, trial) in &proved.trials {
        let needs = needs.get(target).map_or(&[][..], Vec::as_slice);
        text += &describe(target, trial, needs, needs.iter().any(|need| proved.blocks(need)));
    }
    for ((target, _), trial) in &proved.old {
        let fared = OldTest::of(trial);
        let line = format!("{target}, as it was before this change, {fared}");
        text += &match fared {
            OldTest::Passes => done("Passed", line),
            OldTest::Fails => failure("Changed", line) + &quoted(&trial.output),
            OldTest::Unknown => failure("Unproven", line) + &quoted(&trial.output),
            OldTest::DoesNotLoad | OldTest::FailedBefore => warning(line),
        };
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
    if proved.is_empty() {
        let step = if !proved.held.is_empty() {
            "once the script is restored or allowed, run this again"
        } else if !proved.flaws().is_empty() {
            "`accord gate` says how to mend each of these"
        } else if proved.report.checked.specs + proved.report.checked.tasks == 0 {
            "the change touches no spec or task, nor a file that one cites or lists; name one, or \
             pass --all"
        } else {
            "write each cited test, or cite a test or a check: accord spec set SLUG AC in-progress \
             --evidence PATH::TEST"
        };
        return format!("There is nothing to run.\n{}", help(step));
    }
    let passed = proved.trials.values().filter(|trial| trial.outcome == Outcome::Passed).count();
    let old_tests = proved.old.values().map(OldTest::of);
    let kept = old_tests.clone().filter(|it| *it == OldTest::Passes).count();
    let broken = old_tests.filter(|it| it.is_refused()).count();
    let passed = passed + kept;
    let total = proved.trials.len() + kept + broken;
    let step = if proved.has_never_red() {
        "make each test that is not red check what the change adds, or tag its scenario `@guard`"
    } else if proved.has_passed() {
        "see whether it may merge: accord gate"
    } else if broken > 0
        || proved.trials.values().any(|trial| trial.rerun == Some(Rerun::PassesOnBase))
    {
        "mend the code; if landed behaviour is meant to change, `accord gate` says how"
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
