//! `review`: REVIEW comments in the code, and the items that record them.

use std::path::PathBuf;

use accord_formats::review::{Class, ClassifiedBy};
use accord_formats::shortened;
use accord_gate::ReviewItemStatus;
use accord_project::author::review::{self, Answer, Resolution, Resolved, ScanScope, Submitted};
use accord_project::results::{
    ReviewListOutput, ReviewResolveOutput, ReviewSubmitOutput, review_route,
};
use accord_project::{Error, Project, Result};
use accord_run::Journal;

use super::flags::Key;
use crate::commands::runs::drive::drive_if;
use crate::context::Context;
use crate::output::Exit;
use crate::render::status::review_row;
use crate::render::{count, next_step, sanitize, status_line, table};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the REVIEW comments in the code
    #[command(after_help = "\
Examples:
  accord review scan
  accord review scan src --format json")]
    Scan(Files),
    /// Record the REVIEW comments as items in .accord/reviews/, and say what each needs
    #[command(after_help = "\
Examples:
  accord review submit                             the markers of this work tree
  accord review submit account-lockout-1 --resume  those in a run's worktree, and go on with it")]
    Submit {
        #[command(flatten)]
        files: Files,
        /// Take PATH as a run: its triage agent classifies the comments, and the run continues
        #[arg(long, requires = "paths", conflicts_with = "exclude")]
        resume: bool,
    },
    /// Close items and remove their comments, or give them another class
    #[command(after_help = "\
Examples:
  accord review resolve R-1a2b3c4d --reason \"The loop is bounded\"
  accord review resolve 1a2b=\"The policy says five\" --all --reason fixed
  accord review resolve 1a2b --class suggestion")]
    Resolve {
        /// The ID of an item or of an unrecorded comment, or a unique start of it. `ID=TEXT` gives
        /// it an answer of its own
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Every remark that holds up this change
        #[arg(long, conflicts_with = "class")]
        all: bool,
        /// What was done, or the answer
        #[arg(long, value_name = "TEXT", visible_aliases = ["note", "answer"])]
        reason: Option<String>,
        /// Only set the class, and leave the item open: fix, spec, question, rule or suggestion
        #[arg(long)]
        class: Option<Class>,
        #[command(flatten)]
        key: Key,
    },
    /// Record the REVIEW comments, then remove them from the code
    #[command(after_help = "Example:\n  accord review strip src/lockout.rs")]
    Strip(Files),
}

#[derive(clap::Args)]
pub(crate) struct Files {
    /// Files or folders [default: the whole work tree]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Skip these paths too; repeat for more
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl Files {
    fn scope(&self) -> ScanScope<'_> {
        ScanScope { paths: &self.paths, exclude: &self.exclude }
    }
}

const NO_MARKERS: &str = "There is no REVIEW marker.";

pub(crate) fn run(command: Command, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let out = &context.out;
    match command {
        Command::Scan(files) => {
            let result = ReviewListOutput { items: review::scan(&project, &files.scope())? };
            out.print_result(&result, || describe_scan(&result.items));
        }
        Command::Submit { files, resume } => {
            if let Some(journal) = find_run(&project, &files, resume)? {
                accord_run::submit_remarks(&project, &journal)?;
                return drive_if(resume, &journal, context);
            }
            let submitted = review::submit(&project, &files.scope())?;
            out.print_result(&ReviewSubmitOutput::from(&submitted), || {
                describe_submitted(&submitted, "")
            });
        }
        Command::Strip(files) => {
            let submitted = review::strip(&project, &files.scope())?;
            let removed =
                status_line("Stripped", count(submitted.items.len(), "marker", "markers"));
            out.print_result(&ReviewSubmitOutput::from(&submitted), || {
                describe_submitted(&submitted, &removed)
            });
        }
        Command::Resolve { ids, all, reason, class, key } => {
            let others = if all { review::open_in_change(&project)? } else { Vec::new() };
            let reason = reason.as_deref().unwrap_or_default();
            let typed = ids.iter().map(|id| id.split_once('=').unwrap_or((id, reason)));
            let mut answers = Vec::from_iter(typed.map(|(id, reason)| Answer { id, reason }));
            let rest = others.iter().filter(|id| !answers.iter().any(|it| id.starts_with(it.id)));
            let rest = Vec::from_iter(rest.map(|id| Answer { id: id.as_str(), reason }));
            answers.extend(rest);
            let resolution = class.map_or(Resolution::Close, Resolution::Classify);
            let results = review::resolve(&project, &answers, resolution, key.file())?;
            out.print_result(&ReviewResolveOutput::from(&results[..]), || {
                describe_resolved(&results)
            });
        }
    }
    Ok(Exit::Success)
}

/// The run that PATH names, if it names one. Without `--resume`, a file or folder of the same name
/// wins.
fn find_run(project: &Project, files: &Files, resume: bool) -> Result<Option<Journal>> {
    match files.paths.as_slice() {
        [name] if resume => Journal::find(project, &name.to_string_lossy()).map(Some),
        [name] if !project.folder().join(name).exists() => {
            Ok(Journal::find(project, &name.to_string_lossy()).ok())
        }
        _ if resume => Err(Error::invalid("--resume takes one run", "`accord runs` lists them")),
        _ => Ok(None),
    }
}

fn describe_resolved(results: &[Resolved]) -> String {
    if results.is_empty() {
        return "No remark is open.".into();
    }
    let line = |Resolved { item, changed, rules, .. }: &Resolved| {
        let verb = if !changed {
            "Unchanged"
        } else if item.resolved {
            "Resolved"
        } else {
            "Set"
        };
        let state =
            if item.resolved { shortened(&item.text, 60) } else { review_route(item, rules) };
        status_line(verb, format_args!("{}, {}: {state}", item.id, item.label()))
    };
    let text: String = results.iter().map(line).collect();
    if results.iter().any(|it| it.item.resolved && it.has_comment) {
        return text
            + &next_step("another comment has the same words; both go once it is resolved too");
    }
    text + &next_step("commit this with your fix, so that the reviewer sees it in `accord status`")
}

fn describe_scan(items: &[ReviewItemStatus]) -> String {
    if items.is_empty() {
        return NO_MARKERS.into();
    }
    let rows: Vec<_> = items.iter().map(|item| review_row(item, usize::MAX)).collect();
    let new = items.iter().filter(|item| !item.recorded).count();
    let step = if new > 0 { next_step("record them: accord review submit") } else { String::new() };
    let found = format!("{}, {new} not on record", count(items.len(), "marker", "markers"));
    table(&rows) + &status_line("Found", found) + &step
}

/// Each item with what is to happen with it. `also` is printed before the next steps.
fn describe_submitted(submitted: &Submitted, also: &str) -> String {
    if submitted.items.is_empty() {
        return NO_MARKERS.into();
    }
    let routed = |item| {
        let mut cells = review_row(item, 50);
        cells.push(sanitize(format!("-> {}", review_route(item, &submitted.rules))));
        cells
    };
    let mut text = table(&submitted.items.iter().map(routed).collect::<Vec<_>>());
    text += &status_line("Recorded", count(submitted.recorded.len(), "new item", "new items"));
    text += also;
    if submitted.items.iter().any(ReviewItemStatus::is_open) {
        text +=
            &next_step("commit this; the author then runs: accord review resolve ID --reason TEXT");
    }
    if submitted
        .items
        .iter()
        .any(|item| !item.resolved && item.classified_by == ClassifiedBy::Guess)
    {
        text += &next_step("confirm or correct a guess: accord review resolve ID --class CLASS");
    }
    text
}
