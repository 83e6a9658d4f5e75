//! `expect check`. Its flags, stdout and exit codes are those of Datarim's validator, which
//! scripts depend on; so is the wording that they look for on stderr.

use std::path::PathBuf;

use accord_gate::datarim::Validation;
use accord_gate::{Code, Finding, Severity, WishVerdict};
use accord_project::judge::validator::Validator;
use accord_project::{Error, Result};
use clap::ArgMatches;
use jiff::civil::Date;
use serde_json::json;

use super::Context;
use crate::output::{Exit, Output};
use crate::render::safe;

const PIVOT_VARIABLE: &str = "DATARIM_TUNE_0266_PIVOT_DATE";
const PIVOT: Date = jiff::civil::date(2026, 5, 23);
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
    /// On failure, also print how to mend each error
    #[arg(long)]
    report: bool,
    /// The date that --all counts a task's age to
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<Date>,
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    Structure(&'a str),
    Verify(&'a str),
    Survey,
}

pub(super) fn usage_error(error: &clap::Error, out: &Output) -> Exit {
    let text = error.to_string();
    let lines: Vec<String> =
        text.trim_start_matches("error: ").trim_end().lines().map(safe).collect();
    out.say(format_args!("ERROR: {}", lines.join("\n")));
    Exit::CannotJudge
}

pub(super) fn run(args: &Args, matches: &ArgMatches, context: &Context) -> Exit {
    check(args, matches, context).unwrap_or_else(|error| {
        if context.out.is_json() {
            return context.out.fail(&error);
        }
        let place =
            error.place.map(|place| format!("{}:{}: ", place.path, place.line)).unwrap_or_default();
        context.out.say(safe(format_args!("ERROR: {place}{} ({})", error.message, error.help)));
        Exit::CannotJudge
    })
}

/// The last mode wins, unless that would silently drop a check that was asked for.
fn mode<'a>(args: &'a Args, matches: &ArgMatches) -> Result<Mode<'a>> {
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
        Error::cannot("one of --task, --verify or --all is required", "see --help")
    })?;
    let is_included = |(_, earlier): &(usize, Mode<'_>)| match (*earlier, last) {
        (Mode::Survey, _) => true,
        (Mode::Structure(one), Mode::Structure(other) | Mode::Verify(other))
        | (Mode::Verify(one), Mode::Verify(other)) => one == other,
        _ => false,
    };
    if !modes.iter().all(is_included) {
        return Err(Error::cannot(
            "the last of --task, --verify and --all would drop the check before it",
            "run them one at a time",
        ));
    }
    Ok(last)
}

fn check(args: &Args, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    let mode = mode(args, matches)?;
    let validator = Validator::open(&context.folder, args.root.as_deref())?;
    let out = &context.out;
    let (Mode::Structure(task) | Mode::Verify(task)) = mode else {
        return survey(&validator, args.today, out);
    };
    let verifies = matches!(mode, Mode::Verify(_));
    let (path, validation) = validator.validate(task)?;
    let file = validator.on_disk(&path);
    let Some(validation) = validation else {
        let file = file.display();
        out.say(safe(format_args!(
            "ERROR: expectations file missing for {task} (expected {file})"
        )));
        let data =
            json!({ "task": task, "verdict": WishVerdict::Blocked, "focus": [], "findings": [] });
        out.result(&data, || match (verifies, args.report) {
            (true, _) => ABSENT.into(),
            (false, true) => {
                safe(format!("  Create it: accord expect add {task} \"what you want\""))
            }
            (false, false) => String::new(),
        });
        return Ok(Exit::Refused);
    };
    let is_malformed = validation.verdict == WishVerdict::Malformed;
    if verifies && is_malformed {
        out.say(MALFORMED);
    }
    if !verifies && validation.schema == Some(1) {
        let advice = "give each wish an evidence_type and write 2";
        let file = file.display();
        out.say(safe(format!(
            "DEPRECATION: {file}: schema_version=1 ends on 2027-05-23; {advice}"
        )));
    }
    let causes = validation
        .causes
        .iter()
        .filter(|finding| verifies && !is_malformed && finding.code != Code::Overridden);
    let findings: Vec<&Finding> = validation.structure.iter().chain(causes).collect();
    findings.iter().for_each(|finding| out.say(line(&validator, finding)));
    let data = json!({
        "task": task,
        "verdict": validation.verdict,
        "focus": validation.focus,
        "findings": findings,
    });
    out.result(&data, || match (verifies, args.report) {
        (true, _) => verdict_lines(task, &validation),
        (false, true) => findings
            .iter()
            .filter(|f| f.is_error())
            .map(|f| format!("  line {}: {}\n", f.place.line, safe(&f.help)))
            .collect(),
        (false, false) => String::new(),
    });
    Ok(Exit::refused_if(is_malformed || (verifies && validation.verdict == WishVerdict::Blocked)))
}

fn line(validator: &Validator, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error { "ERROR" } else { "ADVISORY" };
    let file = validator.on_disk(&finding.place.path);
    safe(format_args!(
        "{level}: {}: {} (line {})",
        file.display(),
        finding.message,
        finding.place.line
    ))
}

fn verdict_lines(task: &str, validation: &Validation) -> String {
    let focus = validation.focus.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(",");
    match validation.verdict {
        WishVerdict::Pass => "PASS: all expectation items met / n-a / pending / deleted".into(),
        WishVerdict::ConditionalPass => OVERRIDDEN.into(),
        WishVerdict::Blocked => format!(
            "BLOCKED: {} expectation(s) require resolution\nFocus items: {focus}\nNext step:   \
             /dr-do {task} --focus-items {focus}",
            validation.focus.len()
        ),
        WishVerdict::Malformed => String::new(),
    }
}

fn survey(validator: &Validator, today: Option<Date>, out: &Output) -> Result<Exit> {
    let pivot = match std::env::var(PIVOT_VARIABLE).ok().filter(|value| !value.is_empty()) {
        Some(value) => value.parse().map_err(|_| {
            Error::cannot(
                format!("{PIVOT_VARIABLE} is not a date: {value}"),
                "write it as YYYY-MM-DD",
            )
        })?,
        None => PIVOT,
    };
    let survey =
        validator.survey(today.unwrap_or_else(|| jiff::ZonedDateTime::now().date()), pivot)?;
    survey
        .unread
        .into_iter()
        .for_each(|finding| out.say(line(validator, &finding.with_severity(Severity::Warning))));
    out.result(&json!({ "lines": survey.lines }), || {
        survey.lines.iter().map(|line| safe(line) + "\n").collect()
    });
    Ok(Exit::Fine)
}
