//! `expect check`. Scripts use it in place of Datarim's validator, so its flags, stdout, exit codes
//! and the prefixes on stderr are that validator's.

use std::path::PathBuf;

use accord_gate::{Finding, Severity, WishVerdict};
use accord_project::judge::validator::{TaskCheck, Validator};
use accord_project::{Error, Result};
use clap::ArgMatches;
use jiff::civil::Date;

use crate::context::Context;
use crate::logging::log_causes;
use crate::output::{Exit, Output};
use crate::render::sanitize;

const ABSENT: &str = "BLOCKED: expectations checklist absent — run /dr-prd or /dr-plan first";
const MALFORMED: &str =
    "BLOCKED: expectations file fails structural validation; run --task --report for detail";
const OVERRIDDEN: &str = "CONDITIONAL_PASS: all partial/missed items carry an operator-authored \
                          or artefact-backed override";

#[derive(clap::Args)]
#[command(
    version,
    display_name = "accord expect check",
    args_override_self = true,
    help_template = "{usage-heading} {usage}\n\n{about}\n\n{all-args}"
)]
pub(crate) struct Args {
    /// Check the file's structure: exit 1 if it is malformed or absent
    #[arg(long, value_name = "ID")]
    task: Vec<String>,
    /// Give the verdict: exit 1 if it is BLOCKED, malformed or absent
    #[arg(long, value_name = "ID")]
    verify: Vec<String>,
    /// List large tasks that have no expectations; always exits 0
    #[arg(long)]
    all: bool,
    /// The folder that holds datarim/
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// On failure, also print how to fix each error
    #[arg(long)]
    report: bool,
    /// The date that --all counts a task's age to
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

/// Which of `--task`, `--verify` and `--all` applies.
#[derive(Clone, Copy)]
enum Mode<'a> {
    Structure(&'a str),
    Verify(&'a str),
    Survey,
}

/// Reports a wrong command line with the validator's prefix in place of clap's.
pub(crate) fn usage_error(error: &clap::Error, out: &Output) -> Exit {
    let text = error.to_string();
    let lines: Vec<String> =
        text.trim_start_matches("error: ").trim_end().lines().map(sanitize).collect();
    out.eprint(format_args!("ERROR: {}", lines.join("\n")));
    Exit::Error
}

pub(crate) fn run(args: &Args, matches: &ArgMatches, context: &Context) -> Exit {
    check(args, matches, context).unwrap_or_else(|error| {
        if context.out.is_json() {
            return context.out.fail(&error);
        }
        let place = error.place.as_ref().map(|at| format!("{}:{}: ", at.path, at.line));
        let line = format!("ERROR: {}{error} ({})", place.unwrap_or_default(), error.help);
        context.out.eprint(sanitize(line));
        log_causes(&error);
        Exit::Error
    })
}

/// The last mode wins, unless that would silently drop a check that was asked for.
fn select_mode<'a>(args: &'a Args, matches: &ArgMatches) -> Result<Mode<'a>> {
    let own = matches
        .subcommand()
        .and_then(|(_, expect)| expect.subcommand())
        .map_or(matches, |(_, check)| check);
    let places = |flag| own.indices_of(flag).into_iter().flatten();
    let mut modes: Vec<(usize, Mode<'_>)> =
        places("task").zip(args.task.iter().map(|id| Mode::Structure(id))).collect();
    modes.extend(places("verify").zip(args.verify.iter().map(|id| Mode::Verify(id))));
    modes.extend(places("all").filter(|_| args.all).map(|place| (place, Mode::Survey)));
    modes.sort_by_key(|(place, _)| *place);
    let (_, last) = modes.pop().ok_or_else(|| {
        Error::invalid("one of --task, --verify or --all is required", "see --help")
    })?;
    let is_included = |(_, earlier): &(usize, Mode<'_>)| match (*earlier, last) {
        (Mode::Survey, _) => true,
        (Mode::Structure(one), Mode::Structure(other) | Mode::Verify(other))
        | (Mode::Verify(one), Mode::Verify(other)) => one == other,
        _ => false,
    };
    if !modes.iter().all(is_included) {
        return Err(Error::invalid(
            "the last of --task, --verify and --all would drop the check before it",
            "run them one at a time",
        ));
    }
    Ok(last)
}

fn check(args: &Args, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    let mode = select_mode(args, matches)?;
    let validator = Validator::open(&context.folder, args.root.as_deref())?;
    let out = &context.out;
    let (Mode::Structure(task) | Mode::Verify(task)) = mode else {
        return survey(&validator, args.today, out);
    };
    let verifies = matches!(mode, Mode::Verify(_));
    let result = validator.check(task, verifies)?;
    let file = result.file.display();
    if !result.exists {
        out.eprint(sanitize(format!(
            "ERROR: expectations file missing for {task} (expected {file})"
        )));
    }
    if verifies && result.verdict == WishVerdict::Malformed {
        out.eprint(MALFORMED);
    }
    if result.is_deprecated {
        let advice = "give each wish an evidence_type and write 2";
        out.eprint(sanitize(format!(
            "DEPRECATION: {file}: schema_version=1 ends on 2027-05-23; {advice}"
        )));
    }
    result.findings.iter().for_each(|finding| out.eprint(describe_finding(&validator, finding)));
    out.print_result(&result, || match (verifies, args.report) {
        (true, _) => describe_check(&result),
        (false, true) => describe_fixes(&result),
        (false, false) => String::new(),
    });
    Ok(Exit::refused_if(result.fails))
}

/// The text of `--report`.
fn describe_fixes(result: &TaskCheck) -> String {
    if !result.exists {
        return sanitize(format!(
            "  Create it: accord expect add {} \"what you want\"",
            result.task
        ));
    }
    let errors = result.findings.iter().filter(|finding| finding.is_error());
    errors
        .map(|error| format!("  line {}: {}\n", error.place.line, sanitize(&error.help)))
        .collect()
}

fn describe_finding(validator: &Validator, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error { "ERROR" } else { "ADVISORY" };
    let file = validator.on_disk(&finding.place.path);
    sanitize(format_args!(
        "{level}: {}: {} (line {})",
        file.display(),
        finding.message,
        finding.place.line
    ))
}

/// The text of `--verify`.
fn describe_check(result: &TaskCheck) -> String {
    let task = &result.task;
    let focus = result.focus.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(",");
    match result.verdict {
        _ if !result.exists => ABSENT.into(),
        WishVerdict::Pass => "PASS: all expectation items met / n-a / pending / deleted".into(),
        WishVerdict::ConditionalPass => OVERRIDDEN.into(),
        WishVerdict::Blocked => format!(
            "BLOCKED: {} expectation(s) require resolution\nFocus items: {focus}\nNext step:   \
             /dr-do {task} --focus-items {focus}",
            result.focus.len()
        ),
        WishVerdict::Malformed => String::new(),
    }
}

fn survey(validator: &Validator, today: Option<Date>, out: &Output) -> Result<Exit> {
    let survey = validator.survey(today)?;
    survey.unread.iter().for_each(|finding| out.eprint(describe_finding(validator, finding)));
    out.print_result(&survey, || survey.lines.iter().map(|line| sanitize(line) + "\n").collect());
    Ok(Exit::Success)
}
