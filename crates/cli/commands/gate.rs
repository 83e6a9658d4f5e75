mod reports;

use std::collections::BTreeMap;
use std::path::PathBuf;

use accord_gate::{Outcome, Selection, Target, TestRun};
use accord_project::inspect::trace::Origins;
use accord_project::judge::ci::Change;
use accord_project::judge::gate::{Range, judge};
use accord_project::prove::{prove_and_judge, prove_and_judge_ci};
use accord_project::{GateResult, Result};
use serde_json::{Value, json};

use super::{Context, prove};
use crate::output::Exit;
use crate::render::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord gate                                 the work tree against the protected branch
  accord gate --base origin/main --head HEAD  a commit, as CI would judge it
  accord gate --ci --prove --format github    in GitHub Actions, with annotations
  accord gate --prove --report junit=gate.xml --report html=gate.html")]
pub(crate) struct Args {
    /// The branch or commit that the change will merge into [default: the protected branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The commit to judge [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Judge every spec and task, not only those that the change touches or names
    #[arg(long)]
    all: bool,
    /// Run the cited tests and checks now, and ignore results recorded earlier
    #[arg(long)]
    prove: bool,
    /// Read this JUnit report instead of running `proof.command`
    #[arg(long, value_name = "FILE", requires = "prove")]
    junit: Option<PathBuf>,
    /// Take base and head from the GitHub Actions or GitLab CI job, and fetch missing history
    #[arg(long, conflicts_with_all = ["base", "head"])]
    ci: bool,
    /// With --ci: do not fetch, because the clone has every branch and its history
    #[arg(long, requires = "ci")]
    no_fetch: bool,
    /// Also write the result to FILE, in any format of --format; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE")]
    reports: Vec<reports::Wanted>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let ready = reports::prepare(&args.reports, context);
    let files = if ready.is_ok() { &args.reports[..] } else { &[] };
    let answer = ready.and_then(|()| hear(args, context));
    let unwritten = reports::write(&answer, files, context);
    let exit = reports::print(&answer, &context.out)?;
    unwritten.iter().for_each(|error| context.out.say(render::error(error)));
    Ok(if unwritten.is_empty() { exit } else { Exit::CannotJudge })
}

struct Heard {
    judgement: GateResult,
    /// Empty unless a report shows them.
    origins: Origins,
    /// `None` without `--prove`.
    trials: Option<BTreeMap<Target, TestRun>>,
}

fn hear(args: &Args, context: &Context) -> Result<Heard> {
    let project = context.project()?;
    let range = Range { base: args.base.as_deref(), head: args.head.as_deref() };
    let selection = if args.all { Selection::All } else { Selection::InScope };
    let progress = |step: &str| context.out.say(render::done("Running", step).trim_end());
    let change = args.ci.then(|| Change::find(&project, !args.no_fetch, &progress)).transpose()?;
    let junit = args.junit.as_deref();
    let (judgement, trials) = match (change, args.prove) {
        (Some(change), false) => (change.judge(&selection)?, None),
        (None, false) => (judge(&project, &range, selection)?, None),
        (change, true) => {
            let (judgement, trials) = match change {
                Some(change) => {
                    prove_and_judge_ci(&project, &change, &selection, junit, &progress)?
                }
                None => prove_and_judge(&project, &range, &selection, junit, &progress)?,
            };
            (judgement, Some(trials))
        }
    };
    let origins = if reports::show_matrix(&args.reports, &context.out) {
        Origins::of(&project, &judgement)?
    } else {
        Origins::default()
    };
    Ok(Heard { judgement, origins, trials })
}

impl Heard {
    fn data(&self) -> Value {
        let mut data = json!(render::Json::from(&self.judgement));
        if let Some(trials) = &self.trials {
            data["results"] = prove::results(&self.judgement.report, trials);
        }
        data
    }

    fn text(&self) -> String {
        self.trials.as_ref().map(what_ran).unwrap_or_default() + &render::verdict(&self.judgement)
    }
}

/// Each failure with its output, then how much ran.
fn what_ran(trials: &BTreeMap<Target, TestRun>) -> String {
    let mut text = String::new();
    let mut tests = 0;
    let mut checks = 0;
    let mut passed = 0;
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
    let of_tests = count(tests, "test", "tests");
    let of_checks = count(checks, "check", "checks");
    text + &match (tests, checks) {
        (0, 0) => "No test or check ran.\n".to_owned(),
        (_, 0) => format!("{of_tests} ran, {passed} passed.\n"),
        (0, _) => format!("{of_checks} ran, {passed} passed.\n"),
        _ => format!("{of_tests} and {of_checks} ran, {passed} passed.\n"),
    }
}
