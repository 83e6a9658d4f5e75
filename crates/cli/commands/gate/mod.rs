//! `gate`: judges a change.

mod reports;

use std::path::PathBuf;

use accord_gate::Selection;
use accord_project::Result;
use accord_project::inspect::trace::Origins;
use accord_project::judge::ci::Change;
use accord_project::judge::gate::{Range, judge};
use accord_project::prove::{prove_and_judge, prove_and_judge_ci};

use self::reports::GateAnswer;

use crate::context::Context;
use crate::output::Exit;
use crate::render::{Length, status_line};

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
    /// Show every finding, however many there are
    #[arg(long)]
    long: bool,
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
    reports: Vec<reports::ReportFile>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    // An error goes into the reports too, unless it is their own paths that are wrong.
    let ready = reports::prepare(&args.reports, context);
    let files = if ready.is_ok() { &args.reports[..] } else { &[] };
    let answer = ready.and_then(|()| ask_gate(args, context));
    let write_errors = reports::write(&answer, files, context);
    let exit = reports::print(&answer, &context.out)?;
    write_errors.iter().for_each(|error| context.out.print_error(error));
    Ok(if write_errors.is_empty() { exit } else { Exit::Error })
}

fn ask_gate(args: &Args, context: &Context) -> Result<GateAnswer> {
    let project = context.project()?;
    let range = Range { base: args.base.as_deref(), head: args.head.as_deref() };
    let selection = if args.all { Selection::All } else { Selection::InScope };
    let progress = |step: &str| context.out.eprint(status_line("Running", step).trim_end());
    let change = args.ci.then(|| Change::find(&project, !args.no_fetch, &progress)).transpose()?;
    let junit = args.junit.as_deref();
    let proved = |(result, test_runs)| (result, Some(test_runs));
    let (result, test_runs) = match (change, args.prove) {
        (None, false) => (judge(&project, &range, selection)?, None),
        (Some(change), false) => (change.judge(&selection)?, None),
        (None, true) => proved(prove_and_judge(&project, &range, &selection, junit, &progress)?),
        (Some(change), true) => {
            proved(prove_and_judge_ci(&project, &change, &selection, junit, &progress)?)
        }
    };
    let origins = if reports::need_matrix(&args.reports, &context.out) {
        Origins::read(&project, &result)?
    } else {
        Origins::default()
    };
    // Nobody can run a CI job again with another flag.
    let length = if args.long || args.ci { Length::Whole } else { Length::Cut };
    Ok(GateAnswer { result, origins, test_runs, length })
}
