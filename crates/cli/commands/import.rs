//! `import`: turns plans into PRDs, specs and wishes.

use std::io::IsTerminal;
use std::path::PathBuf;

use accord_formats::{RepoPath, TaskId, shortened};
use accord_project::author::import::{
    Failed, Imported, Listed, Outcome, PLANS, Report, Request, Task, import, list,
};
use accord_project::results::PlanListOutput;
use accord_project::{Error, Result};

use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::{
    changed_rows, describe_left_out, describe_untestable, suggest_approval, suggest_proof,
};
use crate::render::{
    count, describe_error, failure_line, next_step, sanitize, sanitize_line, status_line, table,
    warning_line,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord import .cursor/plans/account_lockout_1a2b3c4d.plan.md
  accord import tests

With no PATH, offers the plans in .cursor/plans.")]
pub(crate) struct Args {
    /// A plan or a test file, or a folder of either
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Import every plan, except those whose to-dos are all done
    #[arg(long)]
    all: bool,
    /// The task's ID, such as AUTH-0001 [default: the next free one]
    #[arg(long, value_name = "ID")]
    task: Option<TaskId>,
    /// Write only the PRD and the spec
    #[arg(long, conflicts_with = "task")]
    no_task: bool,
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Have the agent in `[agent]` write the scenarios, and report where they leave the PRD
    #[arg(long, conflicts_with = "dry_run")]
    agent: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit> {
    let Args { mut paths, all, task, no_task, dry_run, agent } = args;
    let project = context.project()?;
    let out = &context.out;
    if paths.is_empty() && !all {
        let plans = list(&project)?;
        let is_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if plans.is_empty() || out.is_json() || !is_terminal {
            out.print_result(&PlanListOutput::new(&plans), || describe_plans(&plans));
            return Ok(Exit::Success);
        }
        paths = pick(&plans)?;
        if paths.is_empty() {
            out.eprint("Nothing was picked: Space picks a plan, and Enter imports those picked.");
            return Ok(Exit::Success);
        }
    }
    let task = if no_task { Task::None } else { task.map_or(Task::NextFree, Task::Named) };
    let mut report = import(&project, &Request { paths, only_open: all, task, dry_run })?;
    if agent {
        let announce = |spec: &RepoPath| {
            out.eprint(format_args!("The architect fills in the scenarios of {}", sanitize(spec)));
        };
        let progress = |text: &str| out.eprint(format_args!("  {}", sanitize_line(text)));
        accord_run::fill_in_imported(&project, &mut report, &announce, &progress);
    }
    out.warn(&report.warnings);
    for Failed { source, message, help } in &report.failed {
        out.eprint(
            failure_line("Failed", source) + &describe_error(&Error::refused(message, help)),
        );
    }
    out.print_result(&report, || describe(&report));
    Ok(Exit::refused_if(!report.failed.is_empty()))
}

fn plan_table(plans: &[Listed]) -> String {
    let row = |plan: &Listed| {
        let state = match (&plan.problem, plan.tasks) {
            (Some(_), _) => "cannot be read".into(),
            (None, 0) => "no to-dos".into(),
            (None, tasks) => format!("{} of {tasks} open", plan.open),
        };
        vec![
            sanitize(&plan.source),
            state,
            sanitize(shortened(plan.title.as_deref().unwrap_or_default(), 50)),
        ]
    };
    table(&plans.iter().map(row).collect::<Vec<_>>())
}

fn describe_plans(plans: &[Listed]) -> String {
    if plans.is_empty() {
        return format!("There are no plans in {PLANS}.\n")
            + &next_step("name one: accord import PATH");
    }
    plan_table(plans)
        + &next_step(
            "import one, or all that are unfinished: accord import PATH, accord import --all",
        )
}

/// Asks in the terminal which plans to import.
fn pick(plans: &[Listed]) -> Result<Vec<PathBuf>> {
    let picked = dialoguer::MultiSelect::new()
        .with_prompt("Plans to import (Space picks, Enter confirms)")
        .items(plan_table(plans).lines().map(str::trim))
        .report(false)
        .interact_opt()
        .map_err(|error| {
            Error::failed("cannot ask which plans", "name them: accord import PATH").because(error)
        })?;
    Ok(picked.into_iter().flatten().filter_map(|at| Some(plans.get(at)?.path.clone())).collect())
}

fn describe(report: &Report) -> String {
    let whole = |plan: &Imported| match &plan.prd {
        Some(prd) => {
            describe_plan(plan, prd, report.dry_run)
                + &describe_untestable(&plan.untestable)
                + &describe_left_out(&plan.left_out)
        }
        None => describe_tests(plan, report.dry_run),
    };
    let mut text: String = report.imported.iter().map(whole).collect();
    if !report.finished.is_empty() {
        let plans = count(report.finished.len(), "plan", "plans");
        text +=
            &status_line("Left", format_args!("{plans} with no open to-do; name one to import it"));
    }
    if text.is_empty() && report.failed.is_empty() {
        return describe_plans(&[]);
    }
    let has_new_contract = |plan: &Imported| {
        plan.outcome == Outcome::Created || !changed_rows(&plan.changes).is_empty()
    };
    if !report.dry_run && report.imported.iter().any(has_new_contract) {
        let slug = match &report.imported[..] {
            [plan] => plan.slug.to_string(),
            _ => "SLUG".into(),
        };
        text += &match report.gate.require_approval {
            true => suggest_approval(&slug),
            false => next_step(format_args!(
                "read the criteria, which are the contract: accord spec show {slug}"
            )),
        };
        let has_plan = report.imported.iter().any(|it| it.prd.is_some());
        text += &if has_plan { suggest_proof() } else { next_step("run the tests: accord prove") };
    }
    text
}

fn describe_tests(tests: &Imported, dry_run: bool) -> String {
    let source = &tests.source;
    let left = tests
        .left_out
        .iter()
        .map(|it| warning_line("Left out", format_args!("{}::{}", it.path, it.text)));
    let line = match tests.files.first() {
        Some(spec) => {
            let verb = match tests.outcome {
                _ if dry_run => "Would write",
                Outcome::Created => "Created",
                _ => "Updated",
            };
            let added = count(tests.criteria, "criterion", "criteria");
            status_line(verb, format_args!("{spec}: {added} from the tests in {source}"))
        }
        None => status_line("Fresh", format_args!("each test in {source} is cited already")),
    };
    line + &left.collect::<String>()
}

fn describe_plan(plan: &Imported, prd: &RepoPath, dry_run: bool) -> String {
    let source = &plan.source;
    let files = |verb| -> String {
        plan.files
            .iter()
            .map(|path| status_line(if dry_run { "Would write" } else { verb }, path))
            .collect()
    };
    match (plan.outcome, &plan.spec) {
        (Outcome::Unchanged, Some(_)) => {
            status_line("Fresh", format_args!("{source} is already {prd}"))
        }
        (Outcome::Unchanged, None) => {
            status_line("Fresh", format_args!("{source} is already {prd}"))
                + &next_step(format_args!("it has no spec; make one: accord spec generate {prd}"))
        }
        (Outcome::Updated, spec) => {
            let rows = changed_rows(&plan.changes);
            let advice =
                next_step(format_args!("it has no spec; make one: accord spec generate {prd}"));
            status_line(
                "Changed",
                if rows.is_empty() { source.clone() } else { format!("{source}: {rows}") },
            ) + &files("Updated")
                + if spec.is_none() { &advice } else { "" }
        }
        (Outcome::Created, spec) => {
            let todos = count(plan.tasks, "to-do", "to-dos");
            let criteria = count(plan.criteria, "criterion", "criteria");
            let basis = plan.basis.map(|basis| format!(" from its {basis}")).unwrap_or_default();
            let advice = spec.iter().filter(|_| plan.criteria == 0).map(|spec| {
                next_step(format_args!(
                    "the plan says nothing that a test could show; write criteria in {spec}, or have \
                     your agent propose some with its tool `propose_criteria`"
                ))
            });
            let steps = count(plan.steps.len(), "to-do is a step", "to-dos are steps");
            let steps = if plan.steps.is_empty() {
                String::new()
            } else {
                format!("; {steps}, kept in the PRD")
            };
            status_line("Read", format_args!("{source}: {todos}, {criteria}{basis}{steps}"))
                + &files("Created")
                + &advice.collect::<String>()
        }
    }
}
