//! `status`: what is open.

use accord_formats::{one_line, shortened};
use accord_project::Result;
use accord_project::inspect::status::Status;
use accord_run::inspect::{RunSummary, StatusOutput};
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::output::Exit;
use crate::render::status::{
    describe_promises, describe_questions, describe_rules, describe_settled, review_row, spec_rows,
    task_row,
};
use crate::render::{count, sanitize, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only the merged criteria that rest on these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<std::path::PathBuf>,
    /// Show finished work too, and each merged criterion with its test
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let status = StatusOutput::read(&context.project()?, args.all, &args.paths)?;
    context.out.print_result(&status, || {
        match (args.paths.is_empty(), &status.work.holds[..]) {
            (true, _) => {}
            (false, []) => return "No merged criterion is known to rest on that.".into(),
            (false, holds) => return describe_promises(holds),
        }
        describe_questions(&status.work.questions) + &describe(&status.work, &status.runs)
    });
    Ok(Exit::Success)
}

fn run_row(run: &RunSummary) -> Vec<String> {
    let command = run.choices.first().map_or("", |choice| &choice.command);
    let reason = shortened(&one_line(run.reason.as_deref().unwrap_or_default()), 50);
    vec![sanitize(&run.run), sanitize(reason), sanitize(command)]
}

fn describe(status: &Status, runs: &[RunSummary]) -> String {
    let titled = |title: &str, rows: Vec<Vec<String>>| match rows.is_empty() {
        true => String::new(),
        false => format!("{}\n{}\n", title.bold(), table(&rows)),
    };
    let text = titled("Runs that wait", runs.iter().map(run_row).collect())
        + &titled("Specs", spec_rows(&status.specs, &status.acceptance_coverage))
        + &describe_rules(&status.specs)
        + &titled("Tasks", status.tasks.iter().map(task_row).collect())
        + &titled("Review items", status.reviews.iter().map(|it| review_row(it, 60)).collect())
        + &describe_settled(&status.settled_reviews)
        + &describe_promises(&status.holds);
    let finished = status.finished;
    let hidden = format!(
        "`accord status --all` also shows {}.",
        count(finished, "finished spec or task", "finished specs and tasks")
    );
    match (status.has_open_work, finished) {
        (false, _) if !runs.is_empty() || !status.questions.is_empty() => {
            text + "Nothing else is open."
        }
        (false, 0) if text.is_empty() => {
            "There is no spec or task yet. Start one with `accord new TITLE`.".into()
        }
        (false, 0) => text + "Nothing is open.",
        (false, _) => format!("{text}Nothing is open. {hidden}"),
        (true, 0) => text + "`accord gate --all` gives each cause.",
        (true, _) => format!("{text}`accord gate --all` gives each cause; {hidden}"),
    }
}
