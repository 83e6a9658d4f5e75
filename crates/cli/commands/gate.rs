use std::collections::BTreeMap;
use std::path::PathBuf;

use accord_gate::{Outcome, Selection, Target, Trial};
use accord_project::Result;
use accord_project::gate::{Range, judge};
use accord_project::prove::fresh;
use serde_json::json;

use super::{Context, prove};
use crate::output::Exit;
use crate::render::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord gate                                 the work tree against the protected branch
  accord gate --base origin/main --head HEAD  a commit, as CI would judge it")]
pub(crate) struct Args {
    /// What the change is to merge into [default: the protected branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The commit to judge [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Judge every spec and task, not only those that the change touches or names
    #[arg(long)]
    all: bool,
    /// Run the cited tests and checks on what is judged, and ignore receipts
    #[arg(long)]
    prove: bool,
    /// Read this JUnit report instead of running `proof.command`
    #[arg(long, value_name = "FILE", requires = "prove")]
    junit: Option<PathBuf>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let range = Range { base: args.base.as_deref(), head: args.head.as_deref() };
    let selection = if args.all { Selection::All } else { Selection::InScope };
    if !args.prove {
        let judgement = judge(&project, &range, selection)?;
        context.out.result(&render::Json::from(&judgement), || render::verdict(&judgement));
        return Ok(Exit::refused_if(judgement.report.refuses()));
    }
    let progress = |step: &str| context.out.say(render::done("Running", step).trim_end());
    let (judgement, trials) =
        fresh::judge(&project, &range, &selection, args.junit.as_deref(), &progress)?;
    let mut data = json!(render::Json::from(&judgement));
    data["results"] = prove::results(&judgement.report, &trials);
    context.out.result(&data, || what_ran(&trials) + &render::verdict(&judgement));
    Ok(Exit::refused_if(judgement.report.refuses()))
}

/// Each failure with its output, then how much ran.
fn what_ran(trials: &BTreeMap<Target, Trial>) -> String {
    let (mut text, mut tests, mut checks, mut passed) = (String::new(), 0, 0, 0);
    for (target, trial) in trials {
        if trial.outcome == Outcome::Passed {
            passed += 1;
        } else {
            text += &prove::failure("Failed", format_args!("{target} {}", trial.outcome));
            text += &prove::quoted(&trial.output);
        }
        if matches!(trial.outcome, Outcome::Passed | Outcome::Failed | Outcome::TimedOut) {
            *if matches!(target, Target::Check(_)) { &mut checks } else { &mut tests } += 1;
        }
    }
    let (of_tests, of_checks) = (count(tests, "test", "tests"), count(checks, "check", "checks"));
    text + &match (tests, checks) {
        (0, 0) => "No test or check ran.\n".to_owned(),
        (_, 0) => format!("{of_tests} ran, {passed} passed.\n"),
        (0, _) => format!("{of_checks} ran, {passed} passed.\n"),
        _ => format!("{of_tests} and {of_checks} ran, {passed} passed.\n"),
    }
}
